// Commands on window memory: each waits for its hazards, goes to the device, and is noted.
// While a tape runs, those that can be kernels go on it instead, and any other ends it early.
#pragma once

#include "runtime/submit/stream.h"
#include "runtime/submit/tape.h"

// Beyond this a copy engine is worth its calls, and leaves the SMs to the program.
enum { GS_LARGEST_TAPED_MOVE = 8 << 20 };

static inline gs_place gs_place_of(int device, gs_use use) {
  return (gs_place){device, use.begin, use.layout};
}

/// Between two devices, by their link or through the host. Either may be the store.
CUresult gs_submit_transfer(gs_stream *stream, int to, gs_use target, int from, gs_use source);

/// From memory outside the window, which no tested link covers.
CUresult gs_submit_from_primary(gs_stream *stream, int device, gs_use target, CUdeviceptr source);

/// Between two places on one device.
CUresult gs_submit_copy(gs_stream *stream, int device, gs_use target, gs_use source);
CUresult gs_submit_upload(gs_stream *stream, int device, gs_use target, const void *source);
CUresult gs_submit_download(gs_stream *stream, int device, void *target, gs_use source);
CUresult gs_submit_fill(gs_stream *stream, int device, gs_use target, unsigned value,
                        int element_size);

/// To pinned memory that only the runtime uses, and reads once it has waited for the stream.
CUresult gs_submit_to_landing(gs_stream *stream, int device, void *landing, gs_use source);
CUresult gs_submit_kernel(gs_stream *stream, int device, const gs_kernel_call *call,
                          const gs_use *uses, size_t count);

/// Lets others wait for the device's commands so far, without waiting for those that follow.
CUresult gs_submit_mark(gs_stream *stream, int device);

/// Queues a tape's nodes one by one.
CUresult gs_submit_nodes(gs_stream *stream, const gs_tape *tape);
/// Stops the running tape, if there is one, and queues what it has.
CUresult gs_submit_off_tape(gs_stream *stream);

/// Brackets any other command, which the caller queues on `*lane`.
CUresult gs_submit_begin(gs_stream *stream, int device, const gs_use *uses, size_t count,
                         gs_lane **lane);
void gs_submit_end(gs_lane *lane, const gs_use *uses, size_t count);
