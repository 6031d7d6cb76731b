/* The thin-lens camera. */
#pragma once

#include "core/geometry/shapes.h"
#include "core/pixel_filter.h"
#include "core/sampler.h"
#include "core/sampling.h"

/* The vectors are in units of the focus distance, so that a ray's direction is never a small
 * difference between large positions. */
typedef struct Camera {
    Vec3 origin, forward;
    Vec3 pixel_right, pixel_down;
    Vec3 lens_right, lens_up;
    float half_width, half_height; /* pixels */
    float focus_distance;
    float jitter;       /* 1, or 0 to sample pixel centres */
    float orthographic; /* 1 for an orthographic camera, else 0 */
    PixelFilter filter;
    float near_clip;
} Camera;

static inline Camera camera_create(CameraParams view, PixelFilter filter, uint32_t width,
                                   uint32_t height)
{
    const double half_degree = M_PI / 360.0;
    float pixel_size = (float)(2.0 * tan(view.fov * half_degree) / height);
    float lens_radius = (float)tan(view.defocus_angle * half_degree);
    Vec3 right = camera_get_right(view);
    Camera result = {view.position,
                     view.forward,
                     vec3_scale(right, pixel_size),
                     vec3_scale(view.up, -pixel_size),
                     vec3_scale(right, lens_radius),
                     vec3_scale(view.up, lens_radius),
                     0.5f * (float)width,
                     0.5f * (float)height,
                     view.focus_distance,
                     1.0f,
                     view.orthographic ? 1.0f : 0.0f,
                     filter,
                     view.near_clip};
    return result;
}

static inline void camera_disable_jitter(Camera *camera)
{
    camera->jitter = 0.0f;
    camera->half_width -= 0.5f;
    camera->half_height -= 0.5f;
    camera->lens_right = camera->lens_up = vec3_splat(0.0f);
}

/* The unnormalised direction from the lens centre through a sample of pixel (x, y). `has_filter`
 * selects camera->filter instead of the default box. */
TR_HOST_DEVICE Vec3 camera_sample_direction(const Camera *camera, bool has_filter, uint32_t x,
                                            uint32_t y, RandomPair u_pixel)
{
    CirclePoint point = {bits_to_float01(u_pixel.first), bits_to_float01(u_pixel.second)};
    if (has_filter) {
        point = filter_sample(camera->filter, point.x, point.y);
        point.x += 0.5f;
        point.y += 0.5f;
    }
    float right = mul_add(camera->jitter, point.x, (float)(int32_t)x - camera->half_width);
    float down = mul_add(camera->jitter, point.y, (float)(int32_t)y - camera->half_height);
    Vec3 offset = vec3_add_scaled(vec3_scale(camera->pixel_right, right), camera->pixel_down, down);
    return vec3_add(camera->forward, offset);
}

TR_HOST_DEVICE Ray camera_generate_pinhole_ray(const Camera *camera, Vec3 direction)
{
    Ray result = {camera->origin, vec3_normalize(direction)};
    return result;
}

TR_HOST_DEVICE Ray camera_generate_lens_ray(const Camera *camera, Vec3 direction, RandomPair u_lens)
{
    float radius = sqrtf(bits_to_float01(u_lens.first));
    CirclePoint circle = sample_unit_circle(bits_to_float01(u_lens.second));
    Vec3 offset = vec3_add_scaled(vec3_scale(camera->lens_right, radius * circle.x),
                                  camera->lens_up, radius * circle.y);
    offset = vec3_add_scaled(offset, vec3_sub(direction, camera->forward), camera->orthographic);
    Vec3 origin = vec3_add_scaled(camera->origin, offset, camera->focus_distance);
    direction = vec3_sub(direction, offset);
    Ray result = {vec3_add_scaled(origin, direction, camera->near_clip), vec3_normalize(direction)};
    return result;
}
