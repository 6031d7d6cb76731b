/* Bodies: particles whose state a frame source supplies on the host or the GPU, and their mapping
 * to spheres. */
#pragma once

#include "util/vec3.h"

/* In the simulation's own coordinates. */
typedef struct BodyState {
    Vec3 position;
    float mass;
    Vec3 velocity;
    float unused;
} __attribute__((aligned(16))) BodyState;

typedef enum BodyColoring { COLOR_BY_MATERIAL, COLOR_BY_SPEED, COLOR_BY_HEADING } BodyColoring;

/* Body colours are a palette of materials. All entries of an emissive palette have the same power,
 * which keeps the light selection probabilities constant. */
enum {
    SPEED_PALETTE_SIZE = 256,
    HEADING_STEPS = 8, /* on each axis, x the least significant */
    HEADING_PALETTE_SIZE = HEADING_STEPS * HEADING_STEPS * HEADING_STEPS,
};

typedef struct BodyStyle {
    Vec3 axes[3], offset;        /* transform to scene coordinates */
    uint32_t coloring;           /* BodyColoring */
    uint32_t first_material;     /* the index of the palette's first material */
    uint32_t first_colored_body; /* earlier bodies keep their base material */
    float min_speed, max_speed;  /* speeds of the first and last palette entries */
} BodyStyle;

TR_HOST_DEVICE Vec3 body_compute_center(const BodyStyle *style, Vec3 position)
{
    Vec3 center = vec3_add_scaled(style->offset, style->axes[0], position.x);
    center = vec3_add_scaled(center, style->axes[1], position.y);
    return vec3_add_scaled(center, style->axes[2], position.z);
}

/* The bin of `fraction` among `step_count` equal bins of [0, 1]; 0 for NaN. */
TR_HOST_DEVICE uint32_t quantize_fraction(float fraction, uint32_t step_count)
{
    return (uint32_t)min_float(max_float(fraction * (float)step_count, 0.0f),
                               (float)step_count - 1.0f);
}

/* Returns `base_material` for a body that does not use the palette. */
TR_HOST_DEVICE uint32_t body_select_material(const BodyStyle *style, uint32_t index, Vec3 velocity,
                                             uint32_t base_material)
{
    if (style->coloring == COLOR_BY_MATERIAL || index < style->first_colored_body)
        return base_material;
    float speed = vec3_length(velocity);
    if (style->coloring == COLOR_BY_SPEED)
        return style->first_material +
               quantize_fraction((speed - style->min_speed) / (style->max_speed - style->min_speed),
                                 SPEED_PALETTE_SIZE);
    Vec3 fraction = vec3_add_scaled(vec3_splat(0.5f), velocity, speed > 0.0f ? 0.5f / speed : 0.0f);
    uint32_t entry = quantize_fraction(fraction.z, HEADING_STEPS);
    entry = entry * HEADING_STEPS + quantize_fraction(fraction.y, HEADING_STEPS);
    return style->first_material + entry * HEADING_STEPS +
           quantize_fraction(fraction.x, HEADING_STEPS);
}
