/* The order of the import, and the camera, film and other settings. */
#include "import/pbrt/pbrt.h"

#include "import/foreign_camera.h"
#include "import/pbrt/importer.h"
#include "import/spectrum.h"

#include <stdlib.h>

static PbrtReader select_setting(const PbrtReader *reader, PbrtKind kind)
{
    return pbrt_select_statement(reader, reader->importer->document.last_of_kind[kind]);
}

/* The first row is the default. */
static int find_setting_type(const PbrtReader *reader, KeywordTable types)
{
    return reader->statement->type.begin ? pbrt_find_type(reader, types) : 0;
}

static void import_film(const PbrtReader *film, double exposure_time)
{
    PbrtImporter *importer = film->importer;
    const uint32_t width = pbrt_get_integer(film, "xresolution", 1, SCENE_MAX_SIDE, 1280),
                   height = pbrt_get_integer(film, "yresolution", 1, SCENE_MAX_SIDE, 720);
    pbrt_check(film, nullptr, scene_set_size(importer->scene, width, height, film->cause));
    importer->light_scale =
        vec3d_splat(fmax(exposure_time * pbrt_get_float(film, "iso", 100.0) / 100.0, 0.0));
    const double kelvin = pbrt_get_float(film, "whitebalance", 0.0);
    if (kelvin > 0.0) {
        const Vec3d white = blackbody_to_rgb(6504.0),
                    source = blackbody_to_rgb(fmin(fmax(kelvin, 2200.0), 1e5));
        const Vec3d gains = {white.x / source.x, white.y / source.y, white.z / source.z};
        importer->light_scale = vec3d_scale(vec3d_mul(importer->light_scale, gains),
                                            rgb_to_luminance(source) / rgb_to_luminance(white));
        pbrt_warn(film, nullptr, "white balance is approximated by a gain for each channel");
    }
    const StringView sensor = pbrt_get_string(film, "sensor", "cie1931");
    if (!string_view_is_keyword(sensor, "cie1931"))
        pbrt_warn(film, sensor.begin, "the sensor \"%.*s\" is replaced by \"cie1931\"",
                  STRING_VIEW_ARGS(sensor));
    pbrt_skip_parameters(film, "filename savefp16 diagonal coordinatesystem");
    pbrt_warn_unused_parameters(film);
}

static void import_filter(const PbrtReader *reader)
{
    static const struct {
        const char *type;
        FilterKind kind;
        double radius;
    } types[] = {{"gaussian", FILTER_GAUSSIAN, 1.5},
                 {"box", FILTER_BOX, 0.5},
                 {"triangle", FILTER_TENT, 2.0},
                 {"mitchell", FILTER_GAUSSIAN, 2.0},
                 {"sinc", FILTER_GAUSSIAN, 4.0}};
    const int row = find_setting_type(reader, KEYWORD_TABLE(types));
    if (row < 0)
        return;
    const double radius = pbrt_get_float(reader, "xradius", types[row].radius);
    if (pbrt_get_float(reader, "yradius", types[row].radius) != radius)
        pbrt_warn(reader, nullptr, "the filter's yradius is replaced by its xradius");
    /* Mitchell's default filter has a standard deviation of 1/3 pixel. */
    const bool is_approximated = row > 0 && types[row].kind == FILTER_GAUSSIAN;
    if (is_approximated)
        pbrt_warn(reader, nullptr, "the filter \"%s\" is approximated by a Gaussian",
                  types[row].type);
    const double sigma = is_approximated ? 1.0 / 3.0 : pbrt_get_float(reader, "sigma", 0.5);
    pbrt_check(
        reader, nullptr,
        scene_set_filter(reader->importer->scene, types[row].kind, radius, sigma, reader->cause));
}

static void import_settings(const PbrtReader *reader)
{
    PbrtImporter *importer = reader->importer;
    Scene *scene = importer->scene;
    const PbrtReader camera = select_setting(reader, PBRT_CAMERA),
                     film = select_setting(reader, PBRT_FILM),
                     filter = select_setting(reader, PBRT_FILTER),
                     sampler = select_setting(reader, PBRT_SAMPLER),
                     integrator = select_setting(reader, PBRT_INTEGRATOR);
    const double open = pbrt_get_float(&camera, "shutteropen", 0.0),
                 close = pbrt_get_float(&camera, "shutterclose", 1.0);
    const double *times = importer->document.transform_times;
    for (int i = 0; i < 2; i++)
        importer->shutter[i] =
            fmin(fmax(((i ? close : open) - times[0]) / (times[1] - times[0]), 0.0), 1.0);
    import_film(&film, fabs(close - open));
    import_filter(&filter);
    scene->samples = string_view_is_keyword(sampler.statement->type, "stratified")
                         ? pbrt_get_integer(&sampler, "xsamples", 1, 4096, 4) *
                               pbrt_get_integer(&sampler, "ysamples", 1, 4096, 4)
                         : pbrt_get_integer(&sampler, "pixelsamples", 1, SCENE_MAX_SAMPLES, 16);
    scene->has_samples = scene->has_depth = true;
    /* pbrt counts scattering events, and we count segments. */
    scene->depth =
        min_u32(pbrt_get_integer(&integrator, "maxdepth", 0, INT32_MAX, 5) + 1, SCENE_MAX_DEPTH);
    scene->dirty_flags |= DIRTY_SETTINGS;
}

/* Half the height of the screen window, in which the image's shorter side spans -1 to 1. */
static double get_half_height(const PbrtReader *reader)
{
    const Scene *scene = reader->importer->scene;
    const double aspect = (double)scene->width / scene->height;
    const double frame = pbrt_get_float(reader, "frameaspectratio", aspect);
    double window[4] = {-fmax(frame, 1.0), fmax(frame, 1.0), -fmax(1.0 / frame, 1.0),
                        fmax(1.0 / frame, 1.0)};
    pbrt_get_numbers(reader, "screenwindow", window, 4);
    const double height = window[3] - window[2];
    if (fabs(window[0] + window[1]) + fabs(window[2] + window[3]) +
            fabs(window[1] - window[0] - aspect * height) >
        0.01 * height)
        pbrt_warn(reader, nullptr,
                  "the screen window is centred, and given the image's aspect ratio");
    return 0.5 * fabs(height);
}

static void import_camera(const PbrtReader *reader, const Transform *transform)
{
    enum { PERSPECTIVE, ORTHOGRAPHIC, REALISTIC };
    static const char *const types[] = {"perspective", "orthographic", "realistic", "spherical"};
    Scene *scene = reader->importer->scene;
    const int type = find_setting_type(reader, KEYWORD_TABLE(types));
    if (type > ORTHOGRAPHIC)
        pbrt_warn(reader, nullptr, "the camera \"%s\" is replaced by \"perspective\"", types[type]);
    const Vec3d from = transform->offset, forward = vec3d_normalize(transform->basis[2]);
    const double x_scale = vec3d_length(transform->basis[0]),
                 y_scale = vec3d_length(transform->basis[1]),
                 z_scale = vec3d_length(transform->basis[2]);
    if (fabs(x_scale - y_scale) > 1e-3 * y_scale)
        pbrt_warn(reader, nullptr, "the camera's horizontal scale is replaced by its vertical one");
    const double half_height = y_scale * get_half_height(reader);
    const double fov = pbrt_get_float(reader, "fov", type == REALISTIC ? 40.0 : 90.0),
                 lens_radius = y_scale * pbrt_get_float(reader, "lensradius", 0.0),
                 focus = z_scale * pbrt_get_float(reader, "focaldistance", 1e6);
    SceneCamera camera = {
        from, vec3d_add(from, vec3d_scale(forward, estimate_target_distance(scene, from, forward))),
        transform->basis[1],
        2.0 * atan(half_height / z_scale * tan(0.5 * fov * RADIANS_PER_DEGREE)) /
            RADIANS_PER_DEGREE,
        .orthographic = type == ORTHOGRAPHIC};
    camera.is_mirrored = !transform_is_mirrored(transform); /* pbrt's camera is left-handed */
    if (!(fov < 180.0 && camera.fov >= CAMERA_MIN_ANGLE && camera.fov <= CAMERA_MAX_ANGLE))
        pbrt_fail(reader, nullptr, "expected a fov between 0 and 180 degrees, found %g", fov);
    if (lens_radius > 0.0 &&
        pbrt_check(reader, nullptr, scene_check_length(focus, "focaldistance", reader->cause))) {
        camera.focus = focus;
        camera.defocus =
            fmin(2.0 * atan(lens_radius / focus) / RADIANS_PER_DEGREE, CAMERA_MAX_ANGLE);
    }
    if (pbrt_is_ok(reader))
        pbrt_check(reader, nullptr,
                   camera_resolve(&camera, reader->cause) &&
                       (!camera.orthographic ||
                        camera_set_view_height(&camera, 2.0 * half_height, reader->cause)) &&
                       scene_set_camera(scene, camera, reader->cause));
    pbrt_warn_unused_parameters(reader);
}

static void import_document(const PbrtReader *reader)
{
    const PbrtReader camera = select_setting(reader, PBRT_CAMERA);
    import_settings(reader);
    const Transform world_to_camera = pbrt_get_transform(&camera, nullptr),
                    camera_to_world = transform_invert(&world_to_camera);
    Scene *scene = reader->importer->scene;
    if (scene->shape_count == 0 && !scene->has_camera)
        scene->is_z_up = is_camera_z_up(&camera_to_world);
    for (uint32_t i = 0; i < reader->importer->document.statement_count && pbrt_is_ok(reader);
         i++) {
        const PbrtReader light = pbrt_select_statement(reader, i);
        if (light.statement->kind == PBRT_LIGHT)
            pbrt_add_light(&light);
    }
    pbrt_finish_sky(reader);
    pbrt_prepare_media(reader);
    pbrt_add_shapes(reader);
    if (pbrt_is_ok(reader))
        import_camera(&camera, &camera_to_world);
}

bool pbrt_import(const char *path, const LoadContext *context, Scene *scene, Error *error)
{
    PbrtImporter importer = {
        .scene = scene, .context = context, .assets = {path, context->asset_root, scene}};
    Error first_error = {}, cause;
    if (pbrt_document_parse(&importer.document, &importer.assets, &first_error))
        import_document(
            &(PbrtReader){&importer, importer.document.statements, &first_error, &cause, 0});
    pbrt_free_textures(&importer);
    free(importer.materials);
    symbol_table_free(&importer.shape_materials);
    symbol_table_free(&importer.warnings);
    pbrt_document_free(&importer.document);
    return !first_error.message[0] || error_set(error, "%s", first_error.message);
}
