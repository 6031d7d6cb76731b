#pragma once

#include "render/workload.h"

/* The path tracing workload. */
extern const WorkloadOps PATH_WORKLOAD;
