// Finds out about each launch what the report and the trace say of it.
#pragma once

#include "runtime/api/modules.h"
#include "runtime/plan/split.h"

/// Call once the primary has a context.
void gs_observe_open(void);
/// For a module whose summaries are not otherwise read. `notes` may be NULL.
void gs_observe_names(const char *notes);

bool gs_observation_begin(const gs_kernel *kernel, const gs_kernel_call *call);
gs_launch_facts gs_observation_end(const gs_kernel *kernel, const gs_kernel_call *call,
                                   const gs_split *split);

/// These bracket the commands of a launch. True if it is timed, which slows the host.
static inline bool gs_observe_begin(const gs_kernel *kernel, const gs_kernel_call *call) {
  return gs_report.is_observed && gs_observation_begin(kernel, call);
}

/// `split` is NULL for a launch that had no plan.
static inline gs_launch_facts gs_observe_end(const gs_kernel *kernel, const gs_kernel_call *call,
                                             const gs_split *split) {
  return gs_report.is_observed ? gs_observation_end(kernel, call, split) : (gs_launch_facts){0};
}
