// The program's linear copies and memsets, each piece on the device where its bytes live.
#pragma once

#include "runtime/memory/buffers.h"
#include "runtime/submit/stream.h"

CUresult gs_memory_upload(gs_stream *stream, gs_range target, const char *source);
/// gs_submit_to_landing says what a landing is.
CUresult gs_memory_download(gs_stream *stream, char *target, bool is_landing, gs_range source);
CUresult gs_memory_copy(gs_stream *stream, gs_range target, gs_range source);
/// `target` is aligned to `element_size`.
CUresult gs_memory_fill(gs_stream *stream, gs_range target, unsigned value, int element_size);
