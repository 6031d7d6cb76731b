#pragma once

#include "render/job.h"

/* Copies a snapshot into a job that has not started. */
bool job_restore_snapshot(RenderJob *job, const FrameSnapshot *snapshot, Error *error);
