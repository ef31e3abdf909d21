// GRIDSPLIT_VERIFY: after a launch has run in parts, runs the original kernel on the primary from
// the same data, and compares all that it could reach.
#pragma once

#include "runtime/api/parts.h"

void gs_verification_begin(const gs_parts_job *job);
CUresult gs_verification_end(const gs_parts_job *job);

/// Call before the job is prepared.
static inline void gs_verify_before(const gs_parts_job *job) {
  if (gs_report.is_verified)
    gs_verification_begin(job);
}

/// Takes and returns the result of running the job.
static inline CUresult gs_verify_after(const gs_parts_job *job, CUresult result) {
  return gs_report.is_verified && result == CUDA_SUCCESS ? gs_verification_end(job) : result;
}
