/* The geometry that the default camera frames: all shapes except a very large ground or volume. */
#pragma once

#include "scene/scene.h"

typedef struct FramingTarget {
    const Scene *scene;
    double size_limit; /* ground candidates of at least this size are ignored; may be infinite */
    Aabb3d bounds;     /* y-up; never empty or a single point */
    bool is_empty;     /* if so, a unit sphere is framed instead */
} FramingTarget;

typedef enum SupportDetail {
    SUPPORT_BOUNDS,  /* uses the bounding box of each non-instanced mesh */
    SUPPORT_SAMPLED, /* uses a subset of the points; may underestimate */
    SUPPORT_EXACT,
} SupportDetail;

enum { SUPPORT_DIRECTIONS = 6 };

FramingTarget target_find(const Scene *scene);

/* Evaluates the support function: the maximum dot product of each y-up direction with the
 * target. */
void target_compute_support(const FramingTarget *target, SupportDetail detail,
                            const Vec3d directions[SUPPORT_DIRECTIONS],
                            double support[SUPPORT_DIRECTIONS]);

static inline double target_get_size(const FramingTarget *target)
{
    return vec3d_length(vec3d_sub(target->bounds.max, target->bounds.min));
}

static inline Vec3d target_get_center(const FramingTarget *target)
{
    return vec3d_scale(vec3d_add(target->bounds.min, target->bounds.max), 0.5);
}

static inline bool target_has_ground(const FramingTarget *target)
{
    return isfinite(target->size_limit);
}

/* Returns whether the emissive meshes are bright enough to light the target. */
bool target_is_self_lit(const FramingTarget *target);
