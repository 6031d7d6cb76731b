#include "demos/flock/grid.h"

#include "demos/flock/steering.h"

enum {
    MAX_CELLS_PER_BOID = 4,
    EXTRA_CELLS = 4096,
    MAX_CELLS = 1 << 30,
    MAX_SUBDIVISIONS = 6,
    /* Up to this, a coordinate's rounding error is less than a cell's margin. */
    MAX_RESOLUTION = 1 << 16,
};

/* Row width over search radius, so that neighbours are always in adjacent rows. */
static constexpr double ROW_WIDTH_FACTOR = 1.01;

static uint32_t compute_resolution(double domain_size, double width, double max_resolution)
{
    return (uint32_t)fmax(fmin(ceil(domain_size / width), max_resolution), 1.0);
}

FlockGrid flock_grid_make(const FlockRules *rules, uint32_t count)
{
    double radius = fmax(steering_get_radius(rules), 1e-30), domain_size = 2.0 * rules->half_extent;
    double max_resolution = rules->search == SEARCH_NAIVE ? 1.0 : MAX_RESOLUTION;
    double max_cells = fmin(MAX_CELLS_PER_BOID * (double)count + EXTRA_CELLS, MAX_CELLS);

    double width = ROW_WIDTH_FACTOR * radius * (rules->search_cell_count == 8 ? 2.0 : 1.0);
    uint32_t resolution = compute_resolution(domain_size, width, max_resolution);
    uint32_t table_resolution = resolution, table_mask = UINT32_MAX;
    if ((double)resolution * resolution > max_cells) {
        table_resolution = 1U << ilogb(sqrt(max_cells));
        table_mask = table_resolution - 1;
    }
    /* Shorter cells give fewer candidates but a longer prefix sum; one per boid is optimal. */
    double subdivisions =
        rules->search_cell_count ? 1.0 : count / ((double)resolution * resolution * resolution);
    double length = width / fmin(fmax(subdivisions, 1.0), MAX_SUBDIVISIONS);
    uint32_t cells_per_row = compute_resolution(
        domain_size, length,
        fmin(max_resolution, floor(max_cells / table_resolution / table_resolution)));

    width = fmax(width, domain_size / resolution);
    return (FlockGrid){
        .search_radius = (float)(1.0001 * radius),
        .x_scale = (float)(1.0 / fmax(length, domain_size / cells_per_row)),
        .row_scale = (float)(1.0 / width),
        .row_width = (float)width,
        .row_error = (float)resolution * 0x1p-22f,
        .cells_per_row = cells_per_row,
        .resolution = resolution,
        .table_resolution = table_resolution,
        .table_mask = table_mask,
        .cell_count = table_resolution * table_resolution * cells_per_row,
        .is_clipped = rules->search_cell_count == 0,
    };
}
