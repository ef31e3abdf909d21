// Bytes of a buffer that several parts of one launch may write.
#pragma once

#include "runtime/memory/buffers.h"
#include "runtime/submit/merge.h"

typedef struct gs_contest {
  gs_buffer *buffer;
  gs_box box; ///< With an address for its offset, and the combiner of the writes.
  uint64_t devices;
  int owner; ///< One of them. It ends up with the result.
} gs_contest;

/// Call before the parts are prepared.
void gs_contest_announce(const gs_contest *contest);

/// Call when all parts are prepared. The caller frees `merge` either way.
CUresult gs_contest_begin(const gs_contest *contest, gs_stream *stream, gs_merge *merge);

/// Call after the parts.
CUresult gs_contest_finish(const gs_contest *contest, gs_stream *stream, const gs_merge *merge);
