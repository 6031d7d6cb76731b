/* An image is sampled in iterations. Between two, no tile is in flight, so the stopping criteria
 * are evaluated and snapshots are taken there. Without a time or noise limit there is only one. */
#pragma once

#include "render/job.h"

/* Fills the queue for the next beauty iteration; false if there is none. */
bool job_plan_iteration(RenderJob *job);

/* Fills the queue with all samples of an AOV. */
void job_plan_aov(RenderJob *job, Aov aov);
