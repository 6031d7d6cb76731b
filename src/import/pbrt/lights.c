#include "import/pbrt/importer.h"

#include "core/bsdf/textures.h"
#include "image/image_file.h"
#include "import/environment_bake.h"
#include "import/spectrum.h"
#include "scene/up_axis.h"
#include "util/arrays.h"

#include <stdlib.h>

enum { MIN_SKY_HEIGHT = 256, MAX_UPSAMPLED_SKY_HEIGHT = 2048, MAX_SKY_IMAGE_COUNT = 8 };

/* An infinite light. */
typedef struct PbrtSky {
    Vec3d scale;
    FloatImage image; /* an equal-area square, or empty for a uniform light */
    Transform scene_to_light;
} PbrtSky;

/* Applies "scale", the film, and the photometric parameter `target`, of which a light with
 * luminance 1 has `unit_value`. */
static Vec3d get_light_color(const PbrtReader *reader, const char *name, const char *target,
                             double unit_value)
{
    const double value = pbrt_get_float(reader, target, -1.0);
    const double scale = fmax(pbrt_get_float(reader, "scale", 1.0), 0.0) *
                         (value > 0.0 && unit_value > 0.0 ? value / unit_value : 1.0);
    return vec3d_scale(vec3d_mul(pbrt_get_illuminant(reader, name), reader->importer->light_scale),
                       scale);
}

PbrtValue pbrt_get_emission(const PbrtReader *reader, double area, bool *is_two_sided)
{
    static const char *const types[] = {"diffuse"};
    pbrt_find_type(reader, KEYWORD_TABLE(types));
    *is_two_sided = pbrt_get_bool(reader, "twosided", false);
    PbrtValue value = {.factor = vec3d_splat(1.0)};
    if (pbrt_find_parameter(reader, "filename"))
        value = pbrt_get_image_value(reader, "filename", true);
    if (area > 0.0)
        area *= rgb_to_luminance(pbrt_compute_mean_value(reader, value, nullptr));
    value.factor = get_light_color(reader, "L", "power", (*is_two_sided ? 2 : 1) * M_PI * area);
    pbrt_warn_unused_parameters(reader);
    return value;
}

/* Clarberg's equal-area mapping of the sphere to the square, with +z at the centre. */
static Vec3 eval_equal_area_image(const FloatImage *image, Vec3d direction)
{
    const double radius = sqrt(fmax(1.0 - fabs(direction.z), 0.0));
    const double y = radius * M_2_PI * atan2(fabs(direction.y), fabs(direction.x)), x = radius - y;
    const bool is_lower = direction.z < 0.0;
    TexelPair column = compute_texel_pair(
                  (float)(0.5 + 0.5 * copysign(is_lower ? 1.0 - y : x, direction.x)), image->width,
                  WRAP_CLAMP),
              row = compute_texel_pair(
                  (float)(0.5 + 0.5 * copysign(is_lower ? 1.0 - x : y, direction.y)), image->height,
                  WRAP_CLAMP);
    if (4 * image->height <=
        MIN_SKY_HEIGHT) { /* the map resolves texels, which pbrt does not filter */
        column.t = rintf(column.t);
        row.t = rintf(row.t);
    }
    const Vec3 *upper = image->texels + (size_t)row.first * image->width,
               *lower = image->texels + (size_t)row.second * image->width;
    return vec3_lerp(vec3_lerp(upper[column.first], upper[column.second], column.t),
                     vec3_lerp(lower[column.first], lower[column.second], column.t), row.t);
}

/* On a surface that faces +z. The upper hemisphere is the diamond of radius |x| + |y| <= 1. */
static double compute_illuminance(const FloatImage *image)
{
    double sum = 0.0;
    for (size_t row = 0; row < image->height; row++)
        for (size_t column = 0; column < image->width; column++) {
            const double radius = fabs((2.0 * (double)column + 1.0) / image->width - 1.0) +
                                  fabs((2.0 * (double)row + 1.0) / image->height - 1.0);
            sum += fmax(1.0 - radius * radius, 0.0) *
                   rgb_to_luminance(vec3d_from_float(image->texels[row * image->width + column]));
        }
    return sum * 4.0 * M_PI / image->width / image->height;
}

static void add_infinite_light(const PbrtReader *reader, const Transform *transform)
{
    PbrtImporter *importer = reader->importer;
    PbrtSky sky = {.scene_to_light = transform_invert(transform)};
    char path[PATH_MAX];
    if (importer->sky_count == MAX_SKY_IMAGE_COUNT)
        pbrt_fail(reader, nullptr, "a scene may have at most %d infinite lights",
                  MAX_SKY_IMAGE_COUNT);
    if (pbrt_find_parameter(reader, "filename") &&
        pbrt_get_path(reader, "filename", ASSET_MATERIAL, path) &&
        pbrt_check(reader, nullptr, float_image_read(path, &sky.image, reader->cause)) &&
        sky.image.width != sky.image.height)
        pbrt_fail(reader, nullptr,
                  "%s is %u x %u; expected a square equal-area map, as from imgtool makeequiarea",
                  path, sky.image.width, sky.image.height);
    const bool has_target = sky.image.texels && pbrt_find_parameter(reader, "illuminance");
    sky.scale = get_light_color(reader, "L", "illuminance",
                                has_target ? compute_illuminance(&sky.image) : M_PI);
    if (!ARRAY_APPEND(importer->skies, importer->sky_count, importer->sky_capacity, sky)) {
        free(sky.image.texels);
        pbrt_fail(reader, nullptr, "out of memory");
    }
}

static Vec3 get_sky_radiance(const void *context, Vec3d direction)
{
    const PbrtImporter *importer = context;
    direction = y_up_to_file(importer->scene, direction);
    Vec3d sum = {};
    for (size_t i = 0; i < importer->sky_count; i++) {
        const PbrtSky *sky = &importer->skies[i];
        const Vec3d local = vec3d_normalize(transform_vector(&sky->scene_to_light, direction));
        sum = vec3d_add(
            sum,
            sky->image.texels
                ? vec3d_mul(sky->scale, vec3d_from_float(eval_equal_area_image(&sky->image, local)))
                : sky->scale);
    }
    return vec3d_to_float(vec3d_min(sum, vec3d_splat(1e18)));
}

void pbrt_finish_sky(const PbrtReader *reader)
{
    PbrtImporter *importer = reader->importer;
    Scene *scene = importer->scene;
    uint32_t side = 0;
    for (size_t i = 0; i < importer->sky_count; i++)
        side = max_u32(side, importer->skies[i].image.height);
    if (side == 0) {
        scene_set_environment(scene, (Environment){});
        scene->sky.bottom = scene->sky.top = get_sky_radiance(importer, (Vec3d){0, 1, 0});
    } else if (pbrt_is_ok(reader)) {
        const uint32_t height =
            max_u32(max_u32(side, MIN_SKY_HEIGHT), min_u32(2 * side, MAX_UPSAMPLED_SKY_HEIGHT));
        pbrt_check(
            reader, nullptr,
            scene_bake_environment(scene, height, get_sky_radiance, importer, reader->cause));
    }
    for (size_t i = 0; i < importer->sky_count; i++)
        free(importer->skies[i].image.texels);
    free(importer->skies);
}

static void assign_vector(LightDesc *desc, const char *name, Vec3d value)
{
    parameters_assign(&desc->set, parameters_find(&desc->set, name),
                      (double[]){value.x, value.y, value.z});
}

/* Returns the solid angle. pbrt's falloff is a smoothstep in the cosine, and ours a square, which
 * has the same integral over 3/4 of the width. */
static double assign_cone(const PbrtReader *reader, LightDesc *desc)
{
    const double outer = fmin(fmax(pbrt_get_float(reader, "coneangle", 30.0), 0.0), 180.0),
                 delta = fmin(fmax(pbrt_get_float(reader, "conedeltaangle", 5.0), 0.0), outer);
    const double cos_outer = cos(outer * RADIANS_PER_DEGREE),
                 width = cos((outer - delta) * RADIANS_PER_DEGREE) - cos_outer;
    desc->angle = 2.0 * outer;
    desc->inner_angle =
        fmin(2.0 * acos(cos_outer + 0.75 * width) / RADIANS_PER_DEGREE, desc->angle);
    if (delta > 0.0)
        pbrt_warn(reader, nullptr, "a spot light's falloff is approximated by one of equal power");
    return 2.0 * M_PI * (1.0 - cos_outer - 0.5 * width);
}

void pbrt_add_light(const PbrtReader *reader)
{
    enum { POINT, SPOT, DISTANT, INFINITE };
    static const char *const types[] = {"point",    "spot",        "distant",
                                        "infinite", "goniometric", "projection"};
    const int type = pbrt_find_type(reader, KEYWORD_TABLE(types));
    const Transform transform = pbrt_get_transform(reader, nullptr);
    const Vec3d from = transform_point(&transform, pbrt_get_point(reader, "from", (Vec3d){})),
                to = transform_point(&transform, pbrt_get_point(reader, "to", (Vec3d){0, 0, 1}));
    if (type == INFINITE) {
        add_infinite_light(reader, &transform);
    } else if (type >= 0) {
        if (type > INFINITE)
            pbrt_warn(reader, nullptr, "the light \"%s\" is replaced by \"point\"", types[type]);
        LightDesc desc = {};
        parameters_init(&desc.set, &LIGHT_PARAMETERS,
                        type == DISTANT ? LIGHT_DESC_SUN
                        : type == SPOT  ? LIGHT_DESC_SPOT
                                        : LIGHT_DESC_POINT);
        assign_vector(&desc, "from", type == DISTANT ? vec3d_sub(from, to) : from);
        assign_vector(&desc, "at", to);
        assign_vector(&desc, "angle", (Vec3d){}); /* clamped to a sun's minimum */
        assign_vector(&desc, "color",
                      type == DISTANT ? get_light_color(reader, "L", "illuminance", 1.0)
                                      : get_light_color(reader, "I", "power",
                                                        type == SPOT ? assign_cone(reader, &desc)
                                                                     : 4.0 * M_PI));
        pbrt_check(reader, nullptr,
                   scene_set_light_desc(reader->importer->scene, &desc, reader->cause));
    }
    pbrt_warn_unused_parameters(reader);
}
