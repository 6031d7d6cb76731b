#pragma once

#include "render/workload.h"

extern const WorkloadOps BUDDHABROT_WORKLOAD;
