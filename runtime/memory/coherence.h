// Keeps the devices' copies coherent. thesis-notes/coherence.md gives the protocol.
#pragma once

#include "runtime/memory/buffers.h"
#include "runtime/submit/stream.h"

/// What one command does to one buffer.
typedef struct gs_area {
  gs_buffer *buffer;
  gs_map needs;        ///< Must be current before it runs: may-read, and may-write less must-write.
  gs_map writes;       ///< Only its device holds them afterwards: may-write.
  uint64_t fetched_at; ///< buffer->losses when the needs were last made current; 0 if never.
  bool can_wait;  ///< No part of the launch writes the buffer, so other parts may be queued first.
  gs_map repeats; ///< Where it also writes what another part does, with the same values; or NULL.
} gs_area;

typedef struct gs_footprint {
  gs_area *areas;
  gs_span *touched; ///< What needs backing, which goes a little beyond the buffers.
  gs_span scratch;  ///< Room is made for this too, or a full device would leave it to the host.
} gs_footprint;

/// Adds every byte of `span` that is in a buffer.
void gs_footprint_add(gs_footprint *footprint, gs_span span, bool needed, bool written);
void gs_footprint_free(gs_footprint *footprint);
/// Call before it is used for another device.
void gs_footprint_forget_device(const gs_footprint *footprint);

/// About the bytes that gs_memory_prepare would move now.
uint64_t gs_memory_stale_bytes(int device, const gs_footprint *footprint);

/// The device that lacks the fewest bytes, among the members that wrote any; else the first member.
int gs_memory_nearest_device(const gs_footprint *footprint);

/// The member that last wrote all that it writes; or -1.
int gs_memory_last_writer(const gs_footprint *footprint);

/// What the device must back for it.
uint64_t gs_memory_backing_bytes(int device, const gs_footprint *footprint);

/// Simplifies the layout of buffers that the footprint would cut into too many pieces. That drops
/// copies, so it comes before any part of the launch is prepared.
CUresult gs_memory_untangle(gs_stream *stream, const gs_footprint *footprint);

/// Blocks that run twice must start from the same bytes, even where nothing was ever written. This
/// comes before any part of the launch is prepared too.
void gs_memory_define_inputs(const gs_footprint *footprint);

/// Backs the footprint on `device`, and queues the transfers that cannot wait. The parts of one
/// launch share a `batch`; any other command gives 0.
CUresult gs_memory_prepare(gs_stream *stream, int device, const gs_footprint *footprint,
                           uint64_t batch);

/// Queues the transfers that could wait.
CUresult gs_memory_prepare_the_rest(gs_stream *stream, int device, const gs_footprint *footprint,
                                    uint64_t batch);

/// Queues what leaves no byte to a device outside the crew.
CUresult gs_memory_hand_over(void);

/// Gives each member of the crew one contiguous stripe of the range.
CUresult gs_memory_restripe(gs_stream *stream, gs_range range);
CUresult gs_memory_restripe_all(void);

/// Appends the uses of a command on `device` to the stb_ds array `*uses`.
void gs_memory_add_uses(gs_use **uses, int device, const gs_footprint *footprint);
/// Call once the command is queued. Its device becomes the only holder of what it writes.
void gs_memory_note_writes(int device, const gs_footprint *footprint);
/// Call when all parts are queued and noted. The device holds what it repeated too.
void gs_memory_note_repeats(int device, const gs_footprint *footprint);

/// Makes the primary the only holder of a buffer that is new.
CUresult gs_memory_claim(gs_buffer *buffer);

/// Queues what makes the primary the only holder of everything.
CUresult gs_memory_gather(void);
