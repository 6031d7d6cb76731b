/* Writes a simulation's frames to an extended XYZ file. */
#pragma once

#include "core/bodies.h"
#include "util/atomic_file.h"
#include "util/thread_pool.h"

typedef struct TrajectoryFile {
    AtomicFile file;
    uint32_t body_count;
    bool has_masses;
    char *row_buffer; /* capacity for one batch */
} TrajectoryFile;

/* `path` must outlive `trajectory`. End with trajectory_file_commit or trajectory_file_discard. */
bool trajectory_file_open(TrajectoryFile *trajectory, const char *path, uint32_t body_count,
                          bool has_masses, const atomic_bool *is_cancelled, Error *error);

/* Must not be called from a task of `thread_pool`. After a failure, discard the file. */
bool trajectory_file_add_frame(TrajectoryFile *trajectory, uint32_t frame, const BodyState *bodies,
                               ThreadPool *thread_pool, Error *error);

/* An existing file is not replaced until this call. */
bool trajectory_file_commit(TrajectoryFile *trajectory, Error *error);
void trajectory_file_discard(TrajectoryFile *trajectory);
