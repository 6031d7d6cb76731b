/* Replaces denoiser.c in a build without Open Image Denoise. */
#include "render/denoiser.h"

#include <stddef.h>

static bool set_unavailable_error(Error *error)
{
    return error_set(error,
                     "this build has no denoiser; ./run.sh denoiser installs Open Image Denoise "
                     "and builds again");
}

Denoiser *denoiser_open([[maybe_unused]] int thread_count, Error *error)
{
    set_unavailable_error(error);
    return nullptr;
}

void denoiser_close([[maybe_unused]] Denoiser *denoiser)
{
}

bool denoiser_run(Denoiser *denoiser, DenoiserInput input, const atomic_bool *cancelled,
                  Error *error)
{
    (void)denoiser, (void)input, (void)cancelled;
    return set_unavailable_error(error);
}
