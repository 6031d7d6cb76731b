#pragma once

#include "render/job.h"

/* Entry point of a job's control thread, which dispatches work to the devices and waits for them.
 * `context` is the RenderJob. */
void *job_run(void *context);
