// Copies of stale bytes, from whoever holds them.
#pragma once

#include "runtime/memory/buffers.h"
#include "runtime/submit/commands.h"

/// Makes `device`, which may be the store, a holder of `set`. The parts of one launch share a
/// `batch`; any other command gives 0.
CUresult gs_memory_fetch(gs_stream *stream, int device, gs_buffer *buffer, const gs_run *set,
                         uint64_t batch);

/// gs_use_of, with backing.
CUresult gs_backed_use(gs_use *use, gs_buffer *buffer, const gs_box *box, int device, bool writes);
