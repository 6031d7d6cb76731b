#include "import/studio_environment.h"

#include "util/memory.h"

enum { STUDIO_WIDTH = 256, STUDIO_HEIGHT = 128 };

/* A rectangular emitter at distance 1. Azimuth is in degrees from +z toward +x. */
typedef struct Softbox {
    float azimuth, elevation;
    float half_width, half_height;
    Vec3 radiance;
} Softbox;

/* With the ambient term, these bring a white sphere's peak radiance to just under 1. */
static const Softbox softboxes[] = {
    {-38.0f, 47.0f, 0.36f, 0.30f, {6.1f, 5.95f, 5.7f}},  /* key */
    {68.0f, 18.0f, 0.34f, 0.48f, {1.15f, 1.22f, 1.35f}}, /* fill */
    {155.0f, 42.0f, 0.55f, 0.14f, {3.6f, 3.6f, 3.7f}},   /* rim */
};

static float smoothstep(float t)
{
    t = saturate_float(t);
    return t * t * (3.0f - 2.0f * t);
}

/* A bright floor and darker walls give metals a horizon to reflect. */
static float eval_ambient_radiance(float height)
{
    float floor_radiance = 0.30f - 0.10f * height, wall_radiance = 0.17f + 0.17f * height;
    return floor_radiance + (wall_radiance - floor_radiance) * smoothstep(4.0f * height + 0.2f);
}

static Vec3 spherical_to_direction(float azimuth, float elevation)
{
    return vec3_make(cosf(elevation) * sinf(azimuth), sinf(elevation),
                     cosf(elevation) * cosf(azimuth));
}

/* 1 at the centre, falling to 0 at `half_extent`. */
static float eval_falloff(float offset, float half_extent)
{
    return smoothstep(5.0f * (1.0f - fabsf(offset) / half_extent));
}

/* Adds to one row. `forward` is its direction at azimuth 0; `horizon` has those at elevation 0. */
static void add_softbox(Vec3 *texels, const Vec3 *horizon, Vec3 forward, Softbox box)
{
    const float azimuth = box.azimuth * (TR_PI / 180);
    const Vec3 axis = spherical_to_direction(azimuth, box.elevation * (TR_PI / 180)),
               right = spherical_to_direction(azimuth + 0.5f * TR_PI, 0.0f),
               up = vec3_cross(axis, right);
    for (uint32_t x = 0; x < STUDIO_WIDTH; x++) {
        Vec3 direction = vec3_make(forward.z * horizon[x].x, forward.y, forward.z * horizon[x].z);
        float inverse_depth = 1.0f / max_float(vec3_dot(direction, axis), 1e-3f);
        float weight = eval_falloff(vec3_dot(direction, right) * inverse_depth, box.half_width) *
                       eval_falloff(vec3_dot(direction, up) * inverse_depth, box.half_height);
        texels[x] = vec3_add_scaled(texels[x], box.radiance, weight);
    }
}

bool studio_generate_image(FloatImage *image, Error *error)
{
    *image = (FloatImage){STUDIO_WIDTH, STUDIO_HEIGHT,
                          array_allocate((size_t)STUDIO_WIDTH * STUDIO_HEIGHT, sizeof(Vec3))};
    if (!image->texels)
        return error_set_out_of_memory(error);
    Vec3 horizon[STUDIO_WIDTH];
    for (uint32_t x = 0; x < STUDIO_WIDTH; x++)
        horizon[x] = spherical_to_direction(-2.0f * TR_PI * ((float)x + 0.5f) / STUDIO_WIDTH, 0.0f);
    for (uint32_t y = 0; y < STUDIO_HEIGHT; y++) {
        Vec3 *row = image->texels + (size_t)y * STUDIO_WIDTH;
        const Vec3 forward =
            spherical_to_direction(0.0f, TR_PI * (0.5f - ((float)y + 0.5f) / STUDIO_HEIGHT));
        for (uint32_t x = 0; x < STUDIO_WIDTH; x++)
            row[x] = vec3_splat(eval_ambient_radiance(forward.y));
        for (size_t i = 0; i < TR_COUNT_OF(softboxes); i++)
            add_softbox(row, horizon, forward, softboxes[i]);
    }
    return true;
}
