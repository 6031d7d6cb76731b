/* The MIS state of a ray that has crossed only panes since lights were last sampled. Its bsdf_pdf
 * is negated, and the low bits of the mantissa hold a tag. */
#pragma once

#include "core/sampler.h"
#include "util/fast_math.h"
#include "util/vec3.h"

/* Inside a solid pane, the tag is the pane_tag_make of a face that is parallel to the entry face,
 * plus PANE_TAG_REVERSED after an odd number of internal reflections. */
static constexpr uint32_t PANE_TAG_OUTSIDE = 1;
static constexpr uint32_t PANE_TAG_REVERSED = 1;
static constexpr uint32_t PANE_TAG_MASK = (1U << 14) - 1;

/* Even and not 0. `normal` is on the ray's side, and is quantised to about 0.2 degrees. */
TR_HOST_DEVICE uint32_t pane_tag_make(Vec3 normal, float ior)
{
    const Vec3 cell = vec3_add_scaled(vec3_splat(256.5f), normal, 256.0f);
    const uint32_t key =
        (uint32_t)((int32_t)cell.x << 20 | (int32_t)cell.y << 10 | (int32_t)cell.z);
    return max_u32(
        hash_bits(key ^ hash_bits(float_to_bits(ior))) & PANE_TAG_MASK & ~PANE_TAG_REVERSED, 2);
}

TR_HOST_DEVICE float pdf_set_pane_tag(float pdf, uint32_t tag)
{
    return -float_from_bits((float_to_bits(fabsf(pdf)) & ~PANE_TAG_MASK) | tag);
}

TR_HOST_DEVICE uint32_t pdf_get_pane_tag(float pdf)
{
    return pdf < 0.0f ? float_to_bits(pdf) & PANE_TAG_MASK : PANE_TAG_OUTSIDE;
}

/* The pdf for MIS against a distant light; 0 if no shadow ray can have taken the same route. */
TR_HOST_DEVICE float pdf_remove_pane_tag(float pdf)
{
    return pdf_get_pane_tag(pdf) == PANE_TAG_OUTSIDE ? fabsf(pdf) : 0.0f;
}
