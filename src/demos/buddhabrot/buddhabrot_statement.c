#include "demos/buddhabrot/buddhabrot_statement.h"

#include "demos/buddhabrot/buddhabrot_view.h"
#include "demos/buddhabrot/buddhabrot_workload.h"

#include <stdlib.h>

static constexpr double DEFAULT_HEIGHT = 5.2;
static constexpr double DEFAULT_WIDTH = 3.0;

/* One limit for grey, or one each for red, green and blue. */
static bool parse_limits(Parser *p, void *target)
{
    uint32_t *limits = target;
    if (!parse_integer(p, 1, BUDDHABROT_MAX_ITERATIONS, &limits[0]))
        return false;
    limits[1] = limits[2] = limits[0];
    if (!parser_has_number(p))
        return true;
    p->keyword = "iterations (one limit, or three)";
    return parse_integer(p, 1, BUDDHABROT_MAX_ITERATIONS, &limits[1]) &&
           parse_integer(p, 1, BUDDHABROT_MAX_ITERATIONS, &limits[2]);
}

static bool parse_points(Parser *p, void *target)
{
    return parse_double_in(p, (NumberRange){1.0, 1e15, "a count from 1 to 1e15"}, target);
}

static bool parse_center(Parser *p, void *target)
{
    const NumberRange range = {-8.0, 8.0, "a coordinate from -8 to 8"};
    BuddhabrotView *view = target;
    return parse_double_in(p, range, &view->center_re) &&
           parse_double_in(p, range, &view->center_im);
}

/* Orbits are single precision, which would cause banding in a smaller view. */
static bool parse_view_extent(Parser *p, void *target)
{
    return parse_double_in(p, (NumberRange){0.001, 100.0, "a length from 0.001 to 100"}, target);
}

bool parse_buddhabrot(Parser *p)
{
    BuddhabrotView *view = parser_begin_workload(p, &BUDDHABROT_WORKLOAD, sizeof *view, free);
    if (!view)
        return false;
    if (!p->scene->has_size) {
        p->scene->width = 1440;
        p->scene->height = 2560;
    }
    *view = (BuddhabrotView){.points = 1e9, .iterations = {20, 20, 20}, .center_re = -0.6};
    const StatementOption options[] = {
        {"iterations", OPTION_OPTIONAL, parse_limits, view->iterations},
        {"points", OPTION_OPTIONAL, parse_points, &view->points},
        {"center", OPTION_OPTIONAL, parse_center, view},
        {"height", OPTION_OPTIONAL, parse_view_extent, &view->height},
        {"width", OPTION_OPTIONAL, parse_view_extent, &view->width},
    };
    if (!parse_options(p, options, TR_COUNT_OF(options)))
        return false;
    if (view->height > 0.0)
        return true;
    if (view->width > 0.0)
        return error_set(p->error, "expected the option height, which width needs");
    view->height = DEFAULT_HEIGHT;
    view->width = DEFAULT_WIDTH;
    return true;
}
