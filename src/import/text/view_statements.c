#include "import/text/view_statements.h"

#include "scene/up_axis.h"

static bool parse_fov(Parser *p, void *target)
{
    return parse_double_in(
        p, (NumberRange){CAMERA_MIN_ANGLE, CAMERA_MAX_ANGLE, "degrees between 0 and 180"}, target);
}

static bool parse_defocus(Parser *p, void *target)
{
    return parse_double_in(p, (NumberRange){0.0, CAMERA_MAX_ANGLE, "degrees from 0 to below 180"},
                           target);
}

typedef struct Projection {
    bool is_orthographic;
    double height; /* of the view; 0 to derive it from fov and focus */
} Projection;

static bool parse_orthographic(Parser *p, void *target)
{
    Projection *projection = target;
    projection->is_orthographic = true;
    return !parser_has_number(p) || parse_length(p, &projection->height);
}

static bool parse_flag(Parser *, void *target)
{
    *(bool *)target = true;
    return true;
}

static bool parse_frame(Parser *p, void *target)
{
    return parse_integer(p, 0, SCENE_MAX_FRAME, target);
}

bool parse_turntable(Parser *p)
{
    const StatementOption options[] = {
        {"frames", OPTION_REQUIRED, parse_frame, &p->scene->turntable_frames}};
    return parse_options(p, options, TR_COUNT_OF(options));
}

/* A camera without a frame replaces all previous cameras. */
bool parse_camera(Parser *p)
{
    SceneCamera camera = {.up = y_up_to_file(p->scene, (Vec3d){0, 1, 0}), .fov = 40.0};
    Projection projection = {};
    uint32_t frame = UINT32_MAX;
    const StatementOption options[] = {
        {"from", OPTION_REQUIRED, parse_vector, &camera.from},
        {"at", OPTION_REQUIRED, parse_vector, &camera.at},
        {"up", OPTION_OPTIONAL, parse_vector, &camera.up},
        {"fov", OPTION_OPTIONAL, parse_fov, &camera.fov},
        {"defocus", OPTION_OPTIONAL, parse_defocus, &camera.defocus},
        {"focus", OPTION_OPTIONAL, parse_length, &camera.focus},
        {"orthographic", OPTION_OPTIONAL, parse_orthographic, &projection},
        {"near_clip", OPTION_OPTIONAL, parse_length, &camera.near_clip},
        {"mirrored", OPTION_OPTIONAL, parse_flag, &camera.is_mirrored},
        {"frame", OPTION_OPTIONAL, parse_frame, &frame},
    };
    if (!parse_options(p, options, TR_COUNT_OF(options)))
        return false;
    camera.orthographic = projection.is_orthographic;
    return camera_resolve(&camera, p->error) &&
           (projection.height == 0.0 ||
            camera_set_view_height(&camera, projection.height, p->error)) &&
           (frame == UINT32_MAX
                ? scene_set_camera(p->scene, camera, p->error)
                : scene_add_keyframe(p->scene, (SceneKeyframe){frame, camera}, p->error));
}

bool parse_filter(Parser *p)
{
    static const char *const kinds[] = {
        [FILTER_BOX] = "box", [FILTER_TENT] = "tent", [FILTER_GAUSSIAN] = "gaussian"};
    double radius = 0.0, sigma = 0.0;
    const StatementOption options[] = {{"radius", OPTION_OPTIONAL, parse_length, &radius},
                                       {"sigma", OPTION_OPTIONAL, parse_length, &sigma}};
    const int kind = parse_keyword(p, KEYWORD_TABLE(kinds), "a kind of filter");
    return kind >= 0 && parse_options(p, options, kind == FILTER_GAUSSIAN ? 2 : 1) &&
           scene_set_filter(p->scene, (FilterKind)kind, radius, sigma, p->error);
}

bool parse_up(Parser *p)
{
    static const char *const axes[] = {"y", "z"};
    int row = parse_keyword(p, KEYWORD_TABLE(axes), "an axis");
    p->scene->is_z_up = row == 1;
    return row >= 0;
}

bool parse_background(Parser *p)
{
    static const char *const kinds[] = {[BACKGROUND_SKY] = "sky",
                                        [BACKGROUND_COLOR] = "color",
                                        [BACKGROUND_TRANSPARENT] = "transparent"};
    int row = parse_keyword(p, KEYWORD_TABLE(kinds), "a kind of background");
    if (row < 0)
        return false;
    Background *background = &p->scene->background;
    *background = (Background){.kind = (uint32_t)row};
    return row != BACKGROUND_COLOR ||
           parse_color(p, (NumberRange){0.0, 1.0, "a value from 0 to 1"}, &background->color);
}

static bool parse_floor_height(Parser *p, void *target)
{
    SceneFloor *scene_floor = target;
    scene_floor->has_height = true;
    scene_floor->is_automatic = false;
    return parse_double_in(
        p, (NumberRange){-SCENE_MAX_LENGTH, SCENE_MAX_LENGTH, "a height within 1e18 of 0"},
        &scene_floor->height);
}

static bool parse_floor_color(Parser *p, void *target)
{
    SceneFloor *scene_floor = target;
    scene_floor->has_color = true;
    return parse_color(p, (NumberRange){0.0, 1.0, "a reflectance from 0 to 1"},
                       &scene_floor->color);
}

static bool parse_floor_off([[maybe_unused]] Parser *p, void *target)
{
    ((SceneFloor *)target)->is_enabled = false;
    return true;
}

bool parse_floor(Parser *p)
{
    SceneFloor *scene_floor = &p->scene->floor;
    const StatementOption options[] = {
        {"height", OPTION_OPTIONAL, parse_floor_height, scene_floor},
        {"color", OPTION_OPTIONAL, parse_floor_color, scene_floor},
        {"off", OPTION_OPTIONAL, parse_floor_off, scene_floor},
    };
    scene_floor->is_enabled = true;
    return parse_options(p, options, TR_COUNT_OF(options));
}

bool parse_exposure(Parser *p)
{
    return parse_float_in(
        p, (NumberRange){-MAX_EXPOSURE_STOPS, MAX_EXPOSURE_STOPS, "stops from -64 to 64"},
        &p->scene->tone_mapping.exposure);
}

bool parse_curve(Parser *p)
{
    static const char *const curves[] = {"plain", "filmic"};
    int row = parse_keyword(p, KEYWORD_TABLE(curves), "a curve");
    p->scene->tone_mapping.filmic = row == 1;
    return row >= 0;
}
