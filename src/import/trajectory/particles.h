/* One frame of a particle file, with only the requested attributes. */
#pragma once

#include "import/trajectory/cursor.h"
#include "import/trajectory/elements.h"
#include "scene/mesh.h"

typedef enum ParticleQuantity { QUANTITY_COLOR, QUANTITY_RADIUS, QUANTITY_COUNT } ParticleQuantity;

typedef struct AttributeRequest {
    bool elements, types, colors, radii; /* read if the file has them */
    StringView columns[QUANTITY_COUNT];  /* required column names, or empty */
} AttributeRequest;

/* Each array is nullptr or has one element per point. */
typedef struct Particles {
    Mesh cloud; /* includes the colors and radii stored in the file */
    ParticleKind *elements, *types;
    double *values[QUANTITY_COUNT]; /* the magnitude for a vector column */
    ParticleCell cell;
    size_t truncated_line; /* nonzero if the load found that the last frame ends early, there */
} Particles;

/* Reads frame `context->frame`, or a model's vertices. Call particles_free even on failure. */
bool particles_read(const char *path, const AttributeRequest *request, const LoadContext *context,
                    TrajectoryCursor *cursor, Particles *particles, Error *error);

void particles_free(Particles *particles);

/* Internal to particles_read: reads the rows at the reader's position. */
bool particles_read_rows(TrajectoryReader *reader, const AttributeRequest *request,
                         ThreadPool *thread_pool, Particles *particles, Error *error);
