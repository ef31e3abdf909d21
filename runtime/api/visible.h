// Commands that run on the primary, in the program's own stream, after all that came before.
#pragma once

#include "runtime/memory/coherence.h"

typedef struct gs_visible {
  gs_queue queue; ///< Where the caller queues the command.
  gs_stream *stream;
  const gs_footprint *footprint;
  gs_use *uses;
} gs_visible;

/// Makes `footprint`, which may be NULL, current on the primary.
CUresult gs_visible_begin(gs_visible *visible, CUstream handle, const gs_footprint *footprint);

/// For a command that can hold its stream up for good: others must be able to wait for the work
/// before it without waiting for it too.
CUresult gs_visible_begin_blocking(gs_visible *visible, CUstream handle);

/// Takes and returns the result of queuing the command.
CUresult gs_visible_end(gs_visible *visible, CUresult result);

/// The same, for a command that may write any module variable.
CUresult gs_visible_end_writing_variables(gs_visible *visible, CUresult result);
