#include "api/options/scene_options.h"

#include "api/options/options.h"
#include "util/srgb.h"

#include <stdlib.h>

static bool parse_override(const char *text, const char *off, const char *on, Override *result,
                           Error *error)
{
    int choice = 0;
    bool ok = parse_choice(text, (const char *const[]){off, on, nullptr}, &choice, error);
    *result = choice == 0 ? OVERRIDE_OFF : OVERRIDE_ON;
    return ok;
}

bool set_view(SequenceOptions *options, const char *value, Error *error)
{
    static const char *const names[] = {"front", "back", "left", "right", "top", "bottom", nullptr};
    static const ViewDirection views[] = {{0, 0}, {180, 0}, {-90, 0}, {90, 0}, {0, 90}, {0, -90}};
    SceneOverrides *overrides = &options->load.overrides;
    int choice = 0;
    double angles[2];
    overrides->has_view = true;
    if (parse_choice(value, names, &choice, error))
        overrides->view = views[choice];
    else if (read_numbers(value, 2, -360.0, 360.0, angles) && fabs(angles[1]) <= 90.0)
        overrides->view = (ViewDirection){angles[0], angles[1]};
    else
        return error_set(error, "%s, or AZIMUTH,ELEVATION within 360 and 90 degrees of 0",
                         error->message);
    return true;
}

bool set_up_axis(SequenceOptions *options, const char *value, Error *error)
{
    return parse_override(value, "y", "z", &options->load.overrides.z_up, error);
}

bool set_environment(SequenceOptions *options, const char *value, Error *error)
{
    options->load.overrides.environment = value;
    return value[0] || error_set(error, "expected studio or the name of an image");
}

static bool read_hex_color(const char *text, double color[3])
{
    text += text[0] == '#';
    if (strlen(text) != 6 || strspn(text, "0123456789abcdefABCDEF") != 6)
        return false;
    unsigned long bytes = strtoul(text, nullptr, 16);
    for (int i = 0; i < 3; i++)
        color[i] = srgb_decode((float)(bytes >> (16 - 8 * i) & 0xff) / 255.0f);
    return true;
}

bool set_background(SequenceOptions *options, const char *value, Error *error)
{
    static const char *const names[] = {"sky", "transparent", "white", "black", nullptr};
    static const Background presets[] = {{.kind = BACKGROUND_SKY},
                                         {.kind = BACKGROUND_TRANSPARENT},
                                         {BACKGROUND_COLOR, {1.0f, 1.0f, 1.0f}},
                                         {.kind = BACKGROUND_COLOR}};
    SceneOverrides *overrides = &options->load.overrides;
    int choice = 0;
    double color[3];
    overrides->has_background = true;
    if (parse_choice(value, names, &choice, error))
        overrides->background = presets[choice];
    else if (read_hex_color(value, color) || read_numbers(value, 3, 0.0, 1.0, color))
        overrides->background =
            (Background){BACKGROUND_COLOR, {(float)color[0], (float)color[1], (float)color[2]}};
    else
        return error_set(error, "%s, or #RRGGBB, or R,G,B from 0 to 1", error->message);
    return true;
}

bool set_floor(SequenceOptions *options, const char *value, Error *error)
{
    return parse_override(value, "off", "on", &options->load.overrides.floor, error);
}

bool set_exposure(SequenceOptions *options, const char *value, Error *error)
{
    SceneOverrides *overrides = &options->load.overrides;
    overrides->has_exposure = true;
    return read_numbers(value, 1, -MAX_EXPOSURE_STOPS, MAX_EXPOSURE_STOPS, &overrides->exposure) ||
           error_set(error, "expected a number from %d to %d", -MAX_EXPOSURE_STOPS,
                     MAX_EXPOSURE_STOPS);
}

bool set_curve(SequenceOptions *options, const char *value, Error *error)
{
    return parse_override(value, "plain", "filmic", &options->load.overrides.filmic, error);
}
