/* The uniform grid for neighbour search. Boids are sorted by cell with x varying fastest, so the
 * cells that a boid needs from one row are a contiguous range of slots.
 *
 * If the domain needs too many cells, they are lengthened, and then rows wrap into a smaller table.
 * That only adds candidates, and each candidate's distance is tested. */
#pragma once

#include "demos/flock/flock_rules.h"
#include "util/vec3.h"

typedef struct FlockGrid {
    float search_radius;      /* includes a rounding margin */
    float x_scale, row_scale; /* cells per unit length: along x, and along y and z */
    float row_width;
    float row_error;           /* maximum rounding error of a coordinate, in rows */
    uint32_t cells_per_row;    /* along x */
    uint32_t resolution;       /* rows along y, and along z */
    uint32_t table_resolution; /* stored rows along y, and along z */
    uint32_t table_mask;       /* maps a row coordinate to the table */
    uint32_t cell_count;       /* in the table */
    bool is_clipped;           /* search the sphere, not its bounding cube */
} FlockGrid;

/* SEARCH_NAIVE uses a single cell. */
FlockGrid flock_grid_make(const FlockRules *rules, uint32_t count);

typedef struct SlotRange {
    uint32_t first, end;
} SlotRange;

/* In cells from the lower boundary, clamped to the grid. */
TR_HOST_DEVICE float grid_get_coordinate(float position, float scale, uint32_t cell_count)
{
    float coordinate = mul_add(position, scale, 0.5f * (float)(int32_t)cell_count);
    return min_float(max_float(coordinate, 0.0f), (float)(int32_t)cell_count - 0.5f);
}

TR_HOST_DEVICE uint32_t grid_get_column(const FlockGrid *grid, float x)
{
    return (uint32_t)(int32_t)grid_get_coordinate(x, grid->x_scale, grid->cells_per_row);
}

TR_HOST_DEVICE uint32_t grid_get_line(const FlockGrid *grid, float y_or_z)
{
    return (uint32_t)(int32_t)grid_get_coordinate(y_or_z, grid->row_scale, grid->resolution);
}

/* Returns the first cell of a row. */
TR_HOST_DEVICE uint32_t grid_get_row(const FlockGrid *grid, uint32_t y, uint32_t z)
{
    return ((z & grid->table_mask) * grid->table_resolution + (y & grid->table_mask)) *
           grid->cells_per_row;
}

TR_HOST_DEVICE uint32_t grid_get_cell(const FlockGrid *grid, Vec3 position)
{
    return grid_get_row(grid, grid_get_line(grid, position.y), grid_get_line(grid, position.z)) +
           grid_get_column(grid, position.x);
}

/* Returns the slots of a row's cells from x = `low` to `high`. */
TR_HOST_DEVICE SlotRange grid_get_slots(const FlockGrid *grid, const uint32_t *cell_starts,
                                        uint32_t row, float low, float high)
{
    SlotRange range = {cell_starts[row + grid_get_column(grid, low)],
                       cell_starts[row + grid_get_column(grid, high) + 1]};
    return range;
}

/* A lower bound on the distance along one axis from `y_or_z` to any boid in the rows at `line`. */
TR_HOST_DEVICE float grid_get_min_distance(const FlockGrid *grid, float y_or_z, uint32_t line)
{
    float center_offset =
        grid_get_coordinate(y_or_z, grid->row_scale, grid->resolution) - ((float)line + 0.5f);
    return max_float(fabsf(center_offset) - (0.5f + grid->row_error), 0.0f) * grid->row_width;
}
