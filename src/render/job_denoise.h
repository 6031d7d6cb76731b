#pragma once

#include "render/job.h"

/* Fills `denoised_film` from the beauty film and the denoising AOVs, and makes it the output
 * film. */
bool job_denoise(RenderJob *job, Error *error);
