#include "demos/mandelbrot/mandelbrot_statement.h"

#include "demos/mandelbrot/mandelbrot_workload.h"
#include "util/number.h"

#include <stdlib.h>

static bool parse_coordinate(Parser *p, char **text)
{
    static const NumberRange range = {-MANDELBROT_MAX_COORDINATE, MANDELBROT_MAX_COORDINATE,
                                      "a number from -1000 to 1000"};
    string_view_skip_spaces(&p->remaining);
    const char *begin = p->remaining.begin;
    double rounded = 0.0;
    if (!parse_double_in(p, range, &rounded))
        return false;
    free(*text);
    *text = strndup(begin, (size_t)(p->remaining.begin - begin));
    return *text || error_set_out_of_memory(p->error);
}

static bool parse_center(Parser *p, void *target)
{
    char **center = target;
    return parse_coordinate(p, &center[0]) && parse_coordinate(p, &center[1]);
}

/* Parses mantissa and exponent separately, since the value may underflow a double. */
static bool parse_height(Parser *p, void *target)
{
    StringView token;
    double mantissa = 0.0, exponent = 0.0;
    if (!parse_token(p, "a height", &token) || !number_read(token, p->keyword, &mantissa, p->error))
        return false;
    const char *e = token.begin;
    while (e < token.end && ascii_to_lower(*e) != 'e')
        e++;
    if (number_parse((StringView){token.begin, e}, &mantissa) && isnormal(mantissa) &&
        mantissa > 0.0 &&
        (e == token.end || number_parse((StringView){e + 1, token.end}, &exponent))) {
        double log_height = log10(mantissa) + exponent;
        if (log_height >= MANDELBROT_MIN_EXPONENT && log_height <= log10(MANDELBROT_MAX_HEIGHT)) {
            *(Scientific *)target = scientific_make(mantissa, (int32_t)exponent);
            return true;
        }
    }
    return error_set(p->error, "expected a height from 1e%d to %d for %s, found \"%.*s\"",
                     MANDELBROT_MIN_EXPONENT, MANDELBROT_MAX_HEIGHT, p->keyword,
                     STRING_VIEW_ARGS(token));
}

static bool parse_iterations(Parser *p, void *target)
{
    return parse_integer(p, 1, MANDELBROT_MAX_ITERATIONS, target);
}

static bool parse_frames(Parser *p, void *target)
{
    return parse_integer(p, 2, MANDELBROT_MAX_FRAMES, target);
}

static bool parse_hold(Parser *p, void *target)
{
    return parse_integer(p, 0, MANDELBROT_MAX_FRAMES, target);
}

static bool parse_method(Parser *p, void *target)
{
    static const char *const methods[] = {MANDELBROT_METHOD_NAMES};
    int row = parse_keyword(p, KEYWORD_TABLE(methods), "a method");
    if (row >= 0)
        *(MandelbrotMethod *)target = (MandelbrotMethod)row;
    return row >= 0;
}

static bool parse_palette(Parser *p, void *target)
{
    static const char *const palettes[] = {MANDELBROT_PALETTE_NAMES};
    int row = parse_keyword(p, KEYWORD_TABLE(palettes), "a palette");
    if (row >= 0)
        *(MandelbrotPalette *)target = (MandelbrotPalette)row;
    return row >= 0;
}

static bool parse_tolerance(Parser *p, void *target)
{
    return parse_double_in(p, (NumberRange){0.0, 1e-3, "a number from 0 to 0.001"}, target);
}

static bool parse_bands(Parser *p, void *target)
{
    return parse_double_in(p, (NumberRange){1e-3, 1e3, "a number from 0.001 to 1000"}, target);
}

static bool set_zoom(SceneWorkload *fractal, uint32_t frame_count, uint32_t hold, Error *error)
{
    MandelbrotView *view = fractal->settings;
    bool has_zoom = view->final_height.mantissa > 0.0;
    if (has_zoom != (frame_count > 0) || (hold > 0 && !has_zoom))
        return error_set(
            error, "a zoom needs both its last height and its length, as: to 1e-9  frames 60");
    if (!has_zoom) {
        view->final_height = view->height;
        return true;
    }
    if (hold > frame_count - 2)
        return error_set(error,
                         "expected at most %u for hold, so that the zoom has frames to move in",
                         frame_count - 2);
    fractal->last_frame = frame_count - 1;
    view->zoom_frames = fractal->last_frame - hold;
    return true;
}

bool parse_mandelbrot(Parser *p)
{
    MandelbrotView *view =
        parser_begin_workload(p, &MANDELBROT_WORKLOAD, sizeof *view, mandelbrot_free_settings);
    if (!view)
        return false;
    *view = (MandelbrotView){.center = {strdup("-0.7"), strdup("0")},
                             .height = {2.6, 0},
                             .tolerance = MANDELBROT_DEFAULT_TOLERANCE,
                             .palette_frequency = 1.0};
    if (!view->center[0] || !view->center[1])
        return error_set_out_of_memory(p->error);
    uint32_t frames = 0, hold = 0;
    const StatementOption options[] = {
        {"center", OPTION_OPTIONAL, parse_center, view->center},
        {"height", OPTION_OPTIONAL, parse_height, &view->height},
        {"iterations", OPTION_OPTIONAL, parse_iterations, &view->iterations},
        {"to", OPTION_OPTIONAL, parse_height, &view->final_height},
        {"frames", OPTION_OPTIONAL, parse_frames, &frames},
        {"hold", OPTION_OPTIONAL, parse_hold, &hold},
        {"method", OPTION_OPTIONAL, parse_method, &view->method},
        {"tolerance", OPTION_OPTIONAL, parse_tolerance, &view->tolerance},
        {"palette", OPTION_OPTIONAL, parse_palette, &view->palette},
        {"bands", OPTION_OPTIONAL, parse_bands, &view->palette_frequency},
    };
    return parse_options(p, options, TR_COUNT_OF(options)) &&
           set_zoom(&p->scene->workload, frames, hold, p->error);
}
