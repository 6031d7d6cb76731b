/* A region of an image, divided into cells of the tile size; cells at the right and bottom edges
 * may be smaller. Every tile is a rectangle of whole cells. */
#pragma once

#include "core/tile.h"

/* In pixels, from the image's top left corner. */
typedef struct Rectangle {
    uint32_t x, y, width, height;
} Rectangle;

typedef struct TileGrid {
    uint32_t x, y, width, height;
    uint32_t cell_width, cell_height;
    uint32_t columns, rows;
} TileGrid;

static inline TileGrid grid_create(Rectangle area, uint32_t cell_width, uint32_t cell_height)
{
    TileGrid grid = {area.x,
                     area.y,
                     area.width,
                     area.height,
                     .cell_width = min_u32(cell_width, area.width),
                     .cell_height = min_u32(cell_height, area.height)};
    grid.columns = divide_ceil(area.width, grid.cell_width);
    grid.rows = divide_ceil(area.height, grid.cell_height);
    return grid;
}

static inline uint32_t grid_count_cells(const TileGrid *grid)
{
    return grid->columns * grid->rows;
}

static inline uint32_t grid_count_full_cell_pixels(const TileGrid *grid)
{
    return grid->cell_width * grid->cell_height;
}

/* The tile of `columns` by `rows` cells that starts at cell index `first`. */
static inline Tile grid_make_tile(const TileGrid *grid, uint32_t first, uint32_t columns,
                                  uint32_t rows)
{
    uint32_t x = first % grid->columns * grid->cell_width,
             y = first / grid->columns * grid->cell_height;
    return (Tile){.x = grid->x + x,
                  .y = grid->y + y,
                  .width = min_u32(columns * grid->cell_width, grid->width - x),
                  .height = min_u32(rows * grid->cell_height, grid->height - y)};
}

static inline uint32_t grid_count_tile_cells(const TileGrid *grid, const Tile *tile)
{
    return divide_ceil(tile->width, grid->cell_width) *
           divide_ceil(tile->height, grid->cell_height);
}

/* The grid index of the tile's cell number `index`. */
static inline uint32_t grid_get_tile_cell(const TileGrid *grid, const Tile *tile, uint32_t index)
{
    const uint32_t columns = divide_ceil(tile->width, grid->cell_width);
    return ((tile->y - grid->y) / grid->cell_height + index / columns) * grid->columns +
           (tile->x - grid->x) / grid->cell_width + index % columns;
}

static inline uint32_t grid_count_cell_pixels(const TileGrid *grid, uint32_t cell)
{
    Tile tile = grid_make_tile(grid, cell, 1, 1);
    return tile_count_pixels(&tile);
}
