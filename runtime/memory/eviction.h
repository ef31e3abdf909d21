// Room on a device whose memory is short: copies are dropped first, and then what only it holds is
// spilled to the store.
#pragma once

#include "runtime/memory/buffers.h"
#include "runtime/submit/commands.h"

/// Frees enough on `device` to back `wanted`, an stb_ds array, and none of that. It may wait
/// for the device. Where it cannot free enough, the rest will be backed by host memory.
CUresult gs_make_room(gs_stream *stream, int device, const gs_span *wanted);

CUresult gs_make_room_for(gs_stream *stream, int device, const gs_buffer *buffer,
                          const gs_run *set);

/// Starts to spill what only `device` holds of `set`, so that it can later be dropped at once.
CUresult gs_write_back(gs_stream *stream, int device, gs_buffer *buffer, const gs_run *set);

/// The same for all that it has not used since gs_window_latest_use gave `since`.
CUresult gs_write_back_unused(gs_stream *stream, int device, uint64_t since);

/// Frees all of its backing that holds no only copy. It waits for the work that uses any.
void gs_drop_copies_on(int device);

/// Frees all host memory that holds no only copy.
void gs_drop_host_copies(void);

/// What it takes to back `spans`, in whole granules.
uint64_t gs_granule_bytes(const gs_span *spans);
