/* The interiors of glass shapes, and the stack of those that contain a ray. Where shapes overlap,
 * the one that the ray entered last applies. */
#pragma once

#include "util/fast_math.h"
#include "util/vec3.h"

typedef struct Interior {
    Vec3 absorption; /* per unit length */
    float ior;
    uint32_t is_relative; /* `ior` is relative to the surrounding interior, not to vacuum */
} Interior;

/* Holds 1-based interior indices, innermost in the low bits; 0 is vacuum. */
typedef uint32_t InteriorStack;

static constexpr uint32_t INTERIOR_INDEX_BITS = 6;
static constexpr uint32_t INTERIOR_STACK_BITS = 4 * INTERIOR_INDEX_BITS;
static constexpr uint32_t MAX_INTERIORS = (1U << INTERIOR_INDEX_BITS) - 1;

/* The 1-based index of `interior` among `interiors`; 0 if it is absent. */
TR_HOST_DEVICE uint32_t interior_find(const Interior *interiors, uint32_t count, Interior interior)
{
    for (uint32_t i = 0; i < count; i++)
        if (interiors[i].ior == interior.ior && interiors[i].is_relative == interior.is_relative &&
            vec3_sum(vec3_abs(vec3_sub(interiors[i].absorption, interior.absorption))) == 0.0f)
            return i + 1;
    return 0;
}

TR_HOST_DEVICE uint32_t interior_stack_get_top(InteriorStack stack)
{
    return stack & MAX_INTERIORS;
}

/* A full stack loses its outermost entry. */
TR_HOST_DEVICE InteriorStack interior_stack_push(InteriorStack stack, uint32_t index)
{
    return (stack << INTERIOR_INDEX_BITS | index) & ((1U << INTERIOR_STACK_BITS) - 1);
}

/* Removes the innermost occurrence of `index`, if there is one. */
TR_HOST_DEVICE InteriorStack interior_stack_remove(InteriorStack stack, uint32_t index)
{
    for (uint32_t shift = 0; stack >> shift; shift += INTERIOR_INDEX_BITS)
        if (interior_stack_get_top(stack >> shift) == index)
            return (stack >> shift >> INTERIOR_INDEX_BITS << shift) | (stack & ((1U << shift) - 1));
    return stack;
}

/* Relative to vacuum. */
TR_HOST_DEVICE float interior_stack_compute_ior(const Interior *interiors, InteriorStack stack)
{
    float ior = 1.0f;
    for (; stack; stack >>= INTERIOR_INDEX_BITS) {
        const Interior *interior = &interiors[interior_stack_get_top(stack) - 1];
        ior *= interior->ior;
        if (!interior->is_relative)
            break;
    }
    return ior;
}

/* The Beer-Lambert law. */
TR_HOST_DEVICE Vec3 absorption_eval_transmittance(Vec3 absorption, float distance)
{
    const Vec3 optical_depth = vec3_scale(absorption, distance);
    return vec3_make(fast_exp_neg(optical_depth.x), fast_exp_neg(optical_depth.y),
                     fast_exp_neg(optical_depth.z));
}

TR_HOST_DEVICE Vec3 interior_stack_eval_transmittance(const Interior *interiors,
                                                      InteriorStack stack, float distance)
{
    return stack ? absorption_eval_transmittance(
                       interiors[interior_stack_get_top(stack) - 1].absorption, distance)
                 : vec3_splat(1.0f);
}
