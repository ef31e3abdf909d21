// Kernels that are timed on their devices, from when their data has arrived.
#pragma once

#include "runtime/submit/commands.h"

/// It starts as zeros.
typedef struct gs_sample {
  struct gs_timed_kernel *kernels;
  bool is_spoilt;
  bool was_waited_for;
} gs_sample;

/// As gs_submit_kernel, which is all that it does if `sample` is NULL. No tape may be running.
CUresult gs_submit_timed(gs_sample *sample, gs_stream *stream, int device,
                         const gs_kernel_call *call, const gs_use *uses, size_t count);

bool gs_sample_is_empty(const gs_sample *sample);
/// These three are for one that is not empty.
bool gs_sample_has_begun(const gs_sample *sample);
bool gs_sample_has_ended(const gs_sample *sample);
/// As gs_fence_wait_a_while does, but only once, and never behind a host function.
void gs_sample_wait(gs_sample *sample);

/// Gives the seconds on each device of one that has ended, and empties it. False if it is spoilt.
bool gs_sample_take(gs_sample *sample, double seconds[GS_MAX_DEVICES]);
void gs_sample_free(gs_sample *sample);
