/* The state needed to resume an unfinished frame bit-exactly. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Checkpoint files store the sections in this order, so append new ones. */
typedef enum SnapshotSection {
    SNAPSHOT_CELL_SAMPLES,
    SNAPSHOT_SUMS,
    SNAPSHOT_CELL_ERRORS,
    SNAPSHOT_ERROR_MEANS,
    SNAPSHOT_COUNTERS,
    SNAPSHOT_BODIES,
    SNAPSHOT_SECTION_COUNT
} SnapshotSection;

typedef struct ByteRange {
    void *start;
    size_t size;
} ByteRange;

typedef struct FrameSnapshot {
    uint32_t cell_width, cell_height;
    float fixed_point_scale;
    ByteRange sections[SNAPSHOT_SECTION_COUNT]; /* unused sections are empty */
} FrameSnapshot;
