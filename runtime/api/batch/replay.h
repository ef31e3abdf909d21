// Runs a batch by the cheapest way that its past allows: call by call when it is new, through a
// tape when its kernels have come in this order before, and from a recording when all of it has.
#pragma once

#include "runtime/api/batch/tasks.h"

/// After a failure, some of it may have run.
CUresult gs_batch_run(gs_batch *batch);

void gs_recordings_forget(void);
