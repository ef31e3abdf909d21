// Queues the parts of a launch, with the transfers before them and the merges after them.
#pragma once

#include "runtime/api/modules.h"
#include "runtime/plan/split.h"

typedef struct gs_parts_job {
  gs_stream *stream;
  const gs_kernel_call *call;
  const char *arguments; ///< Packed as the summary says.
  gs_kernel *kernel;
  gs_function *function; ///< The kernel's part, or a stage of its inspector.
  const gs_split *split;
  const gs_use *results; ///< Where each part of an inspector puts its ranges; else NULL.
  gs_merge *merges;      ///< The contests', then those of the variables that it writes.
  uint64_t batch;
  gs_sample *sample; ///< To time the parts; or NULL.
} gs_parts_job;

/// After a failure, the launch can still run whole.
CUresult gs_parts_prepare(gs_parts_job *job);
CUresult gs_parts_run(const gs_parts_job *job);
void gs_parts_free(gs_parts_job *job);

/// Runs the original kernel on the primary, with the footprint of the only part.
CUresult gs_run_whole(const gs_parts_job *job);
