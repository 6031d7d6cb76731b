/* Morton keys: sorting by them makes the points of each octree cell contiguous. */
#pragma once

#include "util/vec3.h"

static constexpr int MORTON_LEVELS = 16;
static constexpr int MORTON_BITS = 3 * MORTON_LEVELS;

typedef struct MortonCube {
    Vec3 low;
    float side;
} MortonCube;

TR_HOST_DEVICE MortonCube morton_cube_from_min_max(Vec3 low, Vec3 high)
{
    MortonCube cube = {low, max_float(vec3_max_component(vec3_sub(high, low)), 1e-30f)};
    return cube;
}

/* The cell index of `offset` within the cube, with two zeros after each bit. */
TR_HOST_DEVICE uint64_t morton_spread_bits(float offset, float side)
{
    const float cell_count = 1 << MORTON_LEVELS;
    uint64_t bits =
        (uint32_t)min_float(max_float(offset / side * cell_count, 0.0f), cell_count - 1.0f);
    bits = (bits | bits << 16) & 0x0000ff0000ffU;
    bits = (bits | bits << 8) & 0x00f00f00f00fU;
    bits = (bits | bits << 4) & 0x0c30c30c30c3U;
    return (bits | bits << 2) & 0x249249249249U;
}

TR_HOST_DEVICE uint64_t morton_encode(MortonCube cube, Vec3 point)
{
    Vec3 offset = vec3_sub(point, cube.low);
    return morton_spread_bits(offset.x, cube.side) | morton_spread_bits(offset.y, cube.side) << 1 |
           morton_spread_bits(offset.z, cube.side) << 2;
}
