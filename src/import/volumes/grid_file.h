/* Reads density grids from Mitsuba's .vol and NanoVDB's .nvdb files. */
#pragma once

#include "scene/media.h"
#include "util/string_view.h"

typedef struct GridFile {
    float *values; /* x varies fastest; the caller frees them */
    uint32_t size[3];
    Transform transform; /* from the unit cube that the voxels fill to the file's coordinates */
} GridFile;

/* Detects the format from the contents. `grid_name` selects a grid of a NanoVDB file; nullptr
 * selects "density", or else the first. `scene` gives the size limit, and receives warnings. Error
 * messages begin with the path. */
bool grid_file_read(const char *path, const char *grid_name, Scene *scene, GridFile *grid,
                    Error *error);

/* Reads the grid and adds it with scene_add_grid. `transform` applies to the file's coordinates. */
uint32_t grid_file_import(const char *path, const char *grid_name, const Transform *transform,
                          Scene *scene, Error *error);

/* Internal to this directory. Their messages lack the path. */
bool grid_file_allocate(GridFile *grid, const Scene *scene, const int64_t size[3], Error *error);
bool nanovdb_decode(StringView bytes, const char *grid_name, const Scene *scene, GridFile *grid,
                    Error *error);
