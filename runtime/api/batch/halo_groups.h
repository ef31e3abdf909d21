// Launches of a batch that share one exchange, and their widened plans.
#pragma once

#include "runtime/api/batch/tasks.h"
#include "runtime/plan/plan.h"

/// The group that a batch has got to. It starts as zeros.
typedef struct gs_halo_group {
  const gs_task *first, *end;
  const gs_plan *plans;
} gs_halo_group;

/// Call for each launch of the batch in turn. NULL if the launch is to be planned as usual.
const gs_plan *gs_halo_plan(gs_halo_group *group, const gs_batch *batch, const gs_task *task);

void gs_halo_groups_forget(void);
