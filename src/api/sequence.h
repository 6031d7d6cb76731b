#pragma once

#include "api/settings.h"
#include "mpi/cluster.h"
#include "sequence/frame_sequence.h"

#include <pthread.h>

enum { COMMON_STATISTIC_COUNT = 24 };

/* A row of the results file, and the storage of its texts. */
typedef struct Statistics {
    CsvField fields[COMMON_STATISTIC_COUNT + MAX_METRICS];
    size_t count;
    char tile_size[24], block_size[24], date[24], metrics_text[64 * MAX_METRICS];
} Statistics;

typedef enum SequenceState {
    SEQUENCE_CREATED,
    SEQUENCE_LOAD_FAILED,
    SEQUENCE_LOADED,
    SEQUENCE_STARTED
} SequenceState;

struct tracer_sequence {
    tracer_settings *settings;
    char *input;
    tracer_scene *scene; /* or nullptr; lends its renderer, scene and context to `frames` */
    SequenceOptions options;
    FrameSequence frames;
    SequenceState state;
    atomic_bool is_cancelled;
    bool leaks_devices, only_write_failed;
    double total_seconds;

    Cluster *cluster; /* or nullptr */
    RankInfo rank_info;

    pthread_mutex_t message_lock;
    Error first_failure;

    /* Storage for returned values. */
    Statistics statistics;
    char output_path[PATH_MAX];
};
