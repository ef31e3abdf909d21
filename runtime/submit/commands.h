// Commands on window memory: each waits for its hazards, goes to the device, and is noted.
#pragma once

#include "runtime/submit/hazards.h"
#include "runtime/submit/stream.h"

static inline gs_place gs_place_of(int device, gs_use use) {
  return (gs_place){device, use.begin, use.layout};
}

/// Between two devices, by their link or through the host.
CUresult gs_submit_transfer(gs_stream *stream, int to, gs_use target, int from, gs_use source);

/// From memory outside the window, which no tested link covers.
CUresult gs_submit_from_primary(gs_stream *stream, int device, gs_use target, CUdeviceptr source);

/// Between two places on one device.
CUresult gs_submit_copy(gs_stream *stream, int device, gs_use target, gs_use source);
CUresult gs_submit_upload(gs_stream *stream, int device, gs_use target, const void *source);
CUresult gs_submit_download(gs_stream *stream, int device, void *target, gs_use source);
CUresult gs_submit_fill(gs_stream *stream, int device, gs_use target, unsigned value,
                        int element_size);

/// Brackets any other command, which the caller queues on `*lane`.
CUresult gs_submit_begin(gs_stream *stream, int device, const gs_use *uses, size_t count,
                         gs_lane **lane);
void gs_submit_end(gs_lane *lane, const gs_use *uses, size_t count);
