/* The per-device workers of a job: each prepares the scene, then renders tiles until none
 * remain. */
#pragma once

#include "render/job.h"

/* Runs on the renderer's thread pool, leaving cores idle when that helps the GPU. */
void cpu_worker_run(RenderJob *job);

/* Frees the threads' scratch memory, which merges any results accumulated there. */
void cpu_worker_flush(RenderJob *job);

/* Initialises CUDA in the background, once. Unless `is_required`, it starts after a short delay,
 * during which it can be postponed until a required start. */
void renderer_start_gpu(Renderer *renderer, bool is_required);
void renderer_postpone_gpu(Renderer *renderer);
void renderer_stop_gpu(Renderer *renderer);

/* For the calling thread. The status must be GPU_READY. */
bool renderer_select_first_gpu(const Renderer *renderer, Error *error);

void gpu_worker_run(RenderJob *job);
