/* Replaces gpu_init.c and gpu_worker.c in a build without CUDA. */
#include "render/workers.h"

void renderer_start_gpu(Renderer *renderer, [[maybe_unused]] bool is_required)
{
    if (renderer->gpu_status != GPU_NOT_STARTED)
        return;
    renderer->gpu_status = GPU_ABSENT;
    error_set(
        &renderer->gpu_error,
        "no GPU can be used: this build has no CUDA; install the CUDA toolkit and build again");
}

void renderer_stop_gpu([[maybe_unused]] Renderer *renderer)
{
}

bool renderer_select_first_gpu(const Renderer *renderer, Error *error)
{
    *error = renderer->gpu_error;
    return false;
}

void gpu_worker_run(RenderJob *job)
{
    if (job->mode == MODE_CUDA)
        job_set_error(job, &job->renderer->gpu_error);
}
