#include "demos/buddhabrot/lattice.h"

/* A finer lattice would be non-uniform in single precision, so further points add layers. */
static constexpr double MAX_LAYER_POINTS = 0x1p35;

Lattice lattice_create(double point_count, SamplerKind sampler, uint64_t seed)
{
    const double width = (double)REGION_RIGHT - REGION_LEFT, height = REGION_TOP;
    double layer_count = ceil(point_count / MAX_LAYER_POINTS);
    float spacing = (float)sqrt(width * height * layer_count / point_count);
    ComplexF patch_size = {LANES_X * SCAN_SIDE * spacing, LANES_Y * SCAN_SIDE * spacing};
    Lattice lattice = {.columns = (uint32_t)ceil(width / patch_size.re),
                       .rows = (uint32_t)ceil(height / patch_size.im),
                       .layer_count = (uint32_t)layer_count,
                       .spacing = spacing,
                       .patch_size = patch_size,
                       .sampler = sampler,
                       .hashed_seed = hash_seed(seed)};
    for (uint32_t index = 0; index < SCAN_LENGTH; index++) {
        uint32_t row = index / SCAN_SIDE, step = index % SCAN_SIDE;
        uint32_t column = row % 2 ? SCAN_SIDE - 1 - step : step;
        lattice.scan_re[index] = spacing * ((float)column - 1.0f);
        lattice.scan_im[index] = spacing * ((float)row - 1.0f);
        lattice.scan_shift_re[index] = row * LATTICE_SHEAR;
        lattice.scan_shift_im[index] = column * LATTICE_SHEAR;
    }
    return lattice;
}
