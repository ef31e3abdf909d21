// Keeps the devices' copies coherent. thesis-notes/coherence.md gives the protocol.
#pragma once

#include "runtime/memory/buffers.h"
#include "runtime/submit/stream.h"

/// What one command does to window memory, as normalised spans.
typedef struct gs_footprint {
  gs_span *needs;  ///< Must be current before it runs: may-read, and may-write less must-write.
  gs_span *writes; ///< Only its device holds them afterwards: may-write.
} gs_footprint;

void gs_footprint_free(gs_footprint *footprint);

/// The bytes that gs_memory_prepare would move now.
uint64_t gs_memory_stale_bytes(int device, const gs_footprint *footprint);

/// Backs the footprint on `device`, and queues the transfers that it needs.
CUresult gs_memory_prepare(gs_stream *stream, int device, const gs_footprint *footprint);

/// A command between gs_memory_begin and gs_memory_end.
typedef struct gs_command {
  gs_lane *lane;
  gs_use *uses;
  const gs_footprint *footprint;
} gs_command;

/// Gives the lane on which to queue a command whose footprint has been prepared.
CUresult gs_memory_begin(gs_command *command, gs_stream *stream, int device,
                         const gs_footprint *footprint);

/// If the command was `queued`, its device becomes the only holder of what it writes.
void gs_memory_end(gs_command *command, bool queued);

/// Makes the primary the only holder of a buffer that is new, or current there.
CUresult gs_memory_claim(gs_buffer *buffer);

/// Queues what makes the primary the only holder of everything.
CUresult gs_memory_gather(void);
