#include "scene/framing.h"

#include "scene/up_axis.h"
#include "util/number.h"

#define FOV_DEGREES 30.0
#define FRAME_FILL 0.88 /* fraction of the image width or height that the target covers */
#define FLAT_RATIO 0.25

/* Relative to the target's size. */
#define FAR_DISTANCE 4.0
#define MIN_MARGIN 1e-5 /* gives width to a line viewed end-on */
#define FLOOR_HALF_EXTENT 200.0
#define FLOOR_GAP 5e-4
#define PARTICLE_FLOOR_GAP 0.02 /* particles may descend in later frames */

#define FLOOR_REFLECTANCE 0.6f

enum { CENTERING_PASSES = 10 };

ViewDirection framing_choose_direction(const FramingTarget *target)
{
    Vec3d size = vec3d_sub(target->bounds.max, target->bounds.min);
    ViewDirection view = {.azimuth = 30.0, .elevation = 20.0};
    if (size.z < FLAT_RATIO * fmin(size.x, size.y) || size.z < 0.5 * FLAT_RATIO * size.x)
        view = (ViewDirection){.azimuth = 18.0, .elevation = 14.0};
    if (size.x < FLAT_RATIO * size.z)
        view.azimuth = 68.0;
    if (size.y < FLAT_RATIO * fmin(size.x, size.z))
        view.elevation = 42.0;
    return view;
}

/* In the camera basis: the two image axes, then the axis toward the camera. */
typedef struct FrustumFit {
    double center[2], half_extent[2]; /* of the tightest enclosing frustum, at depth 0 */
    double near_depth, far_depth;
} FrustumFit;

/* `slopes` are the tangents of the frustum's half-angles. */
static FrustumFit fit_frustum(const FramingTarget *target, SupportDetail detail,
                              const Vec3d axes[3], const double slopes[2])
{
    Vec3d directions[SUPPORT_DIRECTIONS] = {[4] = axes[2], [5] = vec3d_scale(axes[2], -1.0)};
    for (int i = 0; i < 4; i++)
        directions[i] = vec3d_add(vec3d_scale(axes[i / 2], i % 2 ? -1.0 : 1.0),
                                  vec3d_scale(axes[2], slopes[i / 2]));
    double support[SUPPORT_DIRECTIONS];
    target_compute_support(target, detail, directions, support);
    for (int i = 0; i < SUPPORT_DIRECTIONS; i++)
        support[i] += MIN_MARGIN * target_get_size(target) -
                      vec3d_dot(target_get_center(target), directions[i]);
    return (FrustumFit){{0.5 * (support[0] - support[1]), 0.5 * (support[2] - support[3])},
                        {0.5 * (support[0] + support[1]), 0.5 * (support[2] + support[3])},
                        support[4],
                        -support[5]};
}

/* Returns the camera distance at which the target fits on both image axes. */
static double compute_fit_distance(const FrustumFit *fit, const double slopes[2])
{
    return fmax(fit->half_extent[0] / slopes[0], fit->half_extent[1] / slopes[1]);
}

/* Bisects the slope of the looser axis until its apex is also at the camera, which centres the
 * target on that axis. */
static FrustumFit fit_perspective(const FramingTarget *target, const Vec3d axes[3],
                                  double slopes[2])
{
    const double max_slopes[2] = {slopes[0], slopes[1]};
    const FrustumFit full_fit = fit_frustum(target, SUPPORT_SAMPLED, axes, max_slopes);
    const double distance = compute_fit_distance(&full_fit, max_slopes);
    for (int pass = 1; pass <= CENTERING_PASSES; pass++) {
        const double trial_slopes[2] = {slopes[0] - ldexp(max_slopes[0], -pass),
                                        slopes[1] - ldexp(max_slopes[1], -pass)};
        FrustumFit trial_fit = fit_frustum(target, SUPPORT_SAMPLED, axes, trial_slopes);
        for (int i = 0; i < 2; i++)
            slopes[i] = trial_fit.half_extent[i] <= trial_slopes[i] * distance ? trial_slopes[i]
                                                                               : slopes[i];
    }
    /* Unsampled points must not increase the distance through the reduced slope. */
    FrustumFit fit = fit_frustum(target, SUPPORT_EXACT, axes, slopes);
    for (int i = 0; i < 2; i++) {
        fit.half_extent[i] += (max_slopes[i] - slopes[i]) * fit.near_depth;
        slopes[i] = max_slopes[i];
    }
    return fit;
}

/* Right, up, and toward the camera. */
static void compute_view_basis(ViewDirection view, Vec3d axes[3])
{
    double azimuth = view.azimuth * RADIANS_PER_DEGREE,
           elevation = view.elevation * RADIANS_PER_DEGREE;
    axes[0] = (Vec3d){cos(azimuth), 0.0, -sin(azimuth)};
    axes[2] = (Vec3d){sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation)};
    axes[1] = vec3d_cross(axes[2], axes[0]);
}

/* An orthographic camera matches the perspective view height at `distance`, from farther back. */
static SceneCamera make_look_at_camera(const FramingTarget *target, Vec3d at, ViewDirection view,
                                       double distance, bool orthographic)
{
    const Scene *scene = target->scene;
    Vec3d axes[3];
    compute_view_basis(view, axes);
    double fov = FOV_DEGREES;
    if (orthographic) {
        double half_height = distance * tan(0.5 * FOV_DEGREES * RADIANS_PER_DEGREE);
        distance = FAR_DISTANCE * target_get_size(target);
        fov = 2.0 * atan(half_height / distance) / RADIANS_PER_DEGREE;
    }
    bool is_steep = fabs(view.elevation) > 89.0;
    return (SceneCamera){.from = y_up_to_file(scene, vec3d_add(at, vec3d_scale(axes[2], distance))),
                         .at = y_up_to_file(scene, at),
                         .up = y_up_to_file(scene, is_steep ? axes[1] : (Vec3d){0, 1, 0}),
                         .fov = fov,
                         .focus = distance,
                         .orthographic = orthographic};
}

static void compute_frustum_slopes(const Scene *scene, double slopes[2])
{
    slopes[1] = FRAME_FILL * tan(0.5 * FOV_DEGREES * RADIANS_PER_DEGREE);
    slopes[0] = slopes[1] * scene->width / scene->height;
}

SceneCamera framing_fit_camera(const FramingTarget *target, ViewDirection view, bool orthographic)
{
    Vec3d axes[3];
    double slopes[2];
    compute_view_basis(view, axes);
    compute_frustum_slopes(target->scene, slopes);
    FrustumFit fit = orthographic ? fit_frustum(target, SUPPORT_EXACT, axes, (const double[2]){})
                                  : fit_perspective(target, axes, slopes);
    double depth = 0.5 * (fit.near_depth + fit.far_depth);
    Vec3d at = vec3d_add(target_get_center(target), vec3d_scale(axes[2], depth));
    for (int i = 0; i < 2; i++)
        at = vec3d_add(at, vec3d_scale(axes[i], fit.center[i]));
    return make_look_at_camera(target, at, view,
                               compute_fit_distance(&fit, slopes) - (orthographic ? 0.0 : depth),
                               orthographic);
}

SceneCamera framing_fit_turntable_camera(const FramingTarget *target, ViewDirection view,
                                         bool orthographic)
{
    enum { AZIMUTH_STEPS = 24 };
    double slopes[2], distance = 0.0;
    compute_frustum_slopes(target->scene, slopes);
    for (int step = 0; step < AZIMUTH_STEPS; step++) {
        Vec3d axes[3];
        compute_view_basis(
            (ViewDirection){view.azimuth + 360.0 * step / AZIMUTH_STEPS, view.elevation}, axes);
        FrustumFit fit =
            fit_frustum(target, SUPPORT_SAMPLED, axes, orthographic ? (const double[2]){} : slopes);
        for (int i = 0; i < 2; i++)
            distance = fmax(distance, (fit.half_extent[i] + fabs(fit.center[i])) / slopes[i]);
    }
    return make_look_at_camera(target, target_get_center(target), view, distance, orthographic);
}

double framing_compute_floor_height(const FramingTarget *target)
{
    const ShapeGroup *group = &target->scene->root_group;
    bool has_particles = false;
    for (size_t i = 0; i < group->geometry_count; i++)
        has_particles |= !group->geometries[i]->has_cylinders &&
                         group->stats.counts.spheres > group->sphere_count;
    return target->bounds.min.y -
           (has_particles ? PARTICLE_FLOOR_GAP : FLOOR_GAP) * target_get_size(target);
}

void framing_set_floor_target(Scene *scene, const FramingTarget *target)
{
    scene->floor.has_target = true;
    scene->floor.target_center = target_get_center(target);
    scene->floor.target_size = target_get_size(target);
}

bool framing_make_floor(Scene *scene, SceneQuad *quad)
{
    const SceneFloor *params = &scene->floor;
    if (!params->is_enabled)
        return false;
    if (!params->has_target) {
        const FramingTarget target = target_find(scene);
        framing_set_floor_target(scene, &target);
    }
    const double height =
        params->is_automatic ? number_round(params->height, params->target_size) : params->height;
    const double from = file_to_y_up(scene, scene->camera.from).y,
                 at = file_to_y_up(scene, scene->camera.at).y;
    const Vec3d center = params->target_center;
    const double half_extent =
        fmin(FLOOR_HALF_EXTENT * (params->target_size + fabs(center.y - height)),
             0.25 * SCENE_MAX_LENGTH);
    *quad = (SceneQuad){{center.x - half_extent, height, center.z - half_extent},
                        .u = {0, 0, 2.0 * half_extent},
                        .v = {2.0 * half_extent, 0, 0}};
    return from > height && !(scene->camera.orthographic && from <= at);
}

Material framing_make_floor_material(const Scene *scene)
{
    Material catcher = material_make_default(MATERIAL_SHADOW_CATCHER);
    catcher.color = scene->floor.has_color ? scene->floor.color : vec3_splat(FLOOR_REFLECTANCE);
    return catcher;
}
