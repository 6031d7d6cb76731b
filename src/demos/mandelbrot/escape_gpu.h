/* The GPU escape-time kernel, and its device data for a whole sequence. */
#pragma once

#include "cuda/gpu.h"
#include "demos/mandelbrot/orbit.h"

enum { MAX_STREAMS = 2 * GPU_PIPELINE_DEPTH }; /* two frames may be in flight */

/* Per-thread state, saved for the next launch when the cycle budget expires. */
typedef struct LaneState {
    Orbit orbit;
    uint32_t pixel;                   /* index in the tile */
    uint32_t next_sample, end_sample; /* claimed by the warp but not started */
    bool has_sample, is_suspended;
} LaneState;

typedef struct EscapeGpu {
    void *memory, *reference_memory;
    const PaletteEntry *palette;
    ReferenceOrbit reference;
    uint32_t max_threads;   /* per launch */
    LaneState *saved_lanes; /* max_threads per stream */
    struct CUstream_st *streams[MAX_STREAMS];
} EscapeGpu;

/* Uploads the frame's tables that are not yet on the GPU. */
bool escape_gpu_upload(EscapeGpu *gpu, const MandelbrotFrame *frame, Error *error);
void escape_gpu_free(EscapeGpu *gpu);

/* Not thread-safe: calls must not overlap each other or an upload. */
bool escape_gpu_launch(EscapeGpu *gpu, const MandelbrotFrame *frame, const GpuLaunch *launch,
                       Error *error);

/* Defined in escape_gpu_kernel.cu for escape_gpu.c. */
bool escape_kernel_load(bool is_perturbed, Error *error);
bool escape_kernel_launch(const MandelbrotFrame *frame, const GpuLaunch *launch,
                          LaneState *saved_lanes, uint32_t max_threads, Error *error);
