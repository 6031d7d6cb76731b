#include "core/camera_motion.h"

#include "util/vec3.h"

static const Vec3 WORLD_UP = {0.0f, 1.0f, 0.0f};
static constexpr float HALF_DEGREE = TR_PI / 360.0f;
static constexpr float MAX_ELEVATION = 0.499f * TR_PI;

/* The values that are interpolated between keyframes. */
typedef union KeyframeChannels {
    struct {
        Vec3 position, target, up;
        float fov, defocus, focus_ratio;
    };
    float values[12];
} KeyframeChannels;

static KeyframeChannels get_channels(CameraParams view)
{
    return (KeyframeChannels){{view.position, camera_get_pivot(view), view.up, view.fov,
                               view.defocus_angle, view.focus_distance / view.pivot_distance}};
}

bool camera_is_level(CameraParams view)
{
    return fabsf(vec3_cross(view.forward, view.up).y) < 1e-5f && view.up.y > 1e-3f;
}

static float compute_tangent(const FlatScene *scene, uint32_t key, size_t channel)
{
    const CameraKeyframe *previous = &scene->keyframes[key - (key > 0)],
                         *next = &scene->keyframes[key + (key + 1 < scene->keyframe_count)];
    return (get_channels(next->view).values[channel] -
            get_channels(previous->view).values[channel]) /
           (float)(next->frame - previous->frame);
}

/* A Catmull-Rom spline from `key` to the next keyframe. Returns the earlier keyframe if the
 * interpolated orientation is degenerate. */
static CameraParams interpolate_keyframes(const FlatScene *scene, uint32_t key, uint32_t frame)
{
    const CameraParams first = scene->keyframes[key].view, second = scene->keyframes[key + 1].view;
    const float duration = (float)(scene->keyframes[key + 1].frame - scene->keyframes[key].frame);
    const float t = (float)(frame - scene->keyframes[key].frame) / duration, s = 1.0f - t;
    KeyframeChannels current = get_channels(first), next = get_channels(second);
    for (size_t i = 0; i < TR_COUNT_OF(current.values); i++) {
        float delta = next.values[i] - current.values[i];
        float tangent_term =
            s * compute_tangent(scene, key, i) - t * compute_tangent(scene, key + 1, i);
        current.values[i] +=
            delta != 0.0f ? t * t * (3.0f - 2.0f * t) * delta + t * s * duration * tangent_term
                          : 0.0f;
    }
    CameraParams view = first;
    view.position = current.position;
    view.pivot_distance = vec3_length(vec3_sub(current.target, current.position));
    view.forward = vec3_normalize(vec3_sub(current.target, current.position));
    Vec3 right = vec3_cross(
        view.forward, camera_is_level(first) && camera_is_level(second) ? WORLD_UP : current.up);
    view.up = vec3_cross(vec3_normalize(right), view.forward);
    view.fov = fminf(fmaxf(current.fov, 0.5f * fminf(first.fov, second.fov)), 179.9f);
    view.defocus_angle = fminf(fmaxf(current.defocus, 0.0f), 179.9f);
    view.focus_distance = view.pivot_distance * fmaxf(current.focus_ratio, 1e-3f);
    return vec3_length(right) > 1e-6f ? view : first;
}

static CameraParams eval_keyframes(const FlatScene *scene, uint32_t frame)
{
    if (scene->keyframe_count == 0)
        return scene->view;
    uint32_t key = 0;
    while (key + 1 < scene->keyframe_count && scene->keyframes[key + 1].frame <= frame)
        key++;
    bool is_between = scene->keyframes[key].frame < frame && key + 1 < scene->keyframe_count;
    return is_between ? interpolate_keyframes(scene, key, frame) : scene->keyframes[key].view;
}

CameraParams flat_scene_eval_camera(const FlatScene *scene, uint32_t frame)
{
    const CameraParams view = eval_keyframes(scene, frame);
    const uint32_t period = scene->turntable_frames;
    if (period == 0 || frame % period == 0)
        return view;
    return camera_orbit(view, 2.0f * TR_PI * (float)(frame % period) / (float)period, 0.0f, 0.0f);
}

float camera_compute_yaw_delta(CameraParams first, CameraParams second)
{
    const Vec3 a = vec3_cross(first.forward, first.up), b = vec3_cross(second.forward, second.up);
    return atan2f(a.z * b.x - a.x * b.z, a.x * b.x + a.z * b.z) / (2.0f * TR_PI);
}

static Vec3 rotate_about_axis(Vec3 v, Vec3 axis, float angle)
{
    Vec3 rotated = vec3_add_scaled(vec3_scale(v, cosf(angle)), vec3_cross(axis, v), sinf(angle));
    return vec3_add_scaled(rotated, axis, vec3_dot(axis, v) * (1.0f - cosf(angle)));
}

CameraParams camera_orbit(CameraParams view, float yaw, float pitch, float min_elevation)
{
    const Vec3 pivot = camera_get_pivot(view), right_axis = vec3_cross(view.forward, view.up);
    const float elevation = asinf(fminf(fmaxf(-view.forward.y, -1.0f), 1.0f));
    pitch = fminf(fmaxf(pitch, fminf(fmaxf(min_elevation, -MAX_ELEVATION) - elevation, 0.0f)),
                  fmaxf(MAX_ELEVATION - elevation, 0.0f));
    view.forward = vec3_normalize(
        rotate_about_axis(rotate_about_axis(view.forward, right_axis, -pitch), WORLD_UP, yaw));
    view.up =
        vec3_normalize(vec3_cross(rotate_about_axis(right_axis, WORLD_UP, yaw), view.forward));
    view.position = vec3_add_scaled(pivot, view.forward, -view.pivot_distance);
    return view;
}

CameraParams camera_pan(CameraParams view, float right, float up)
{
    float height = 2.0f * tanf(view.fov * HALF_DEGREE) *
                   (view.orthographic ? view.focus_distance : view.pivot_distance);
    view.position = vec3_add_scaled(view.position, camera_get_right(view), right * height);
    view.position = vec3_add_scaled(view.position, view.up, up * height);
    return view;
}

static CameraParams scale_fov(CameraParams view, float ratio)
{
    view.fov =
        fminf(fmaxf(atanf(tanf(view.fov * HALF_DEGREE) * ratio) / HALF_DEGREE, 1e-6f), 179.0f);
    return view;
}

CameraParams camera_zoom(CameraParams view, float magnification)
{
    if (view.orthographic)
        return scale_fov(view, 1.0f / magnification);
    const Vec3 pivot = camera_get_pivot(view);
    const float distance = view.pivot_distance / magnification;
    if (distance < 1e-5f * vec3_length(pivot) || distance < 1e-15f || distance > 1e15f)
        return view;
    view.position = vec3_add_scaled(pivot, view.forward, -distance);
    view.focus_distance /= magnification;
    view.pivot_distance = distance;
    return view;
}

CameraParams camera_set_focus(CameraParams view, float depth)
{
    if (view.orthographic)
        view = scale_fov(view, view.focus_distance / depth);
    view.focus_distance = view.pivot_distance = depth;
    return view;
}
