// One of the program's streams, spread over a lane on each device.
//
// Commands on window memory are ordered by their hazards alone. A command with effects that the
// runtime does not track (host memory, events, host functions, unknown kernels) is *visible*: it
// waits for all of the stream's lanes, and they wait for it. The lane on the primary is the
// program's real stream, so the driver orders visible commands just as it would without gridsplit.
#pragma once

#include "runtime/submit/lane.h"
#include "runtime/submit/staging.h"

typedef struct gs_stream {
  bool blocking; ///< Ordered with the legacy stream.
  gs_lane *lanes[GS_MAX_DEVICES];
  gs_lane *outgoing[GS_MAX_DEVICES]; ///< For copies to the host that the program never sees.
  gs_lane *incoming[GS_MAX_DEVICES]; ///< For copies from the store.
  gs_staging staging[GS_MAX_DEVICES];
  gs_fence *gate; ///< The latest visible command.
} gs_stream;

/// Adopts a handle when it first sees it. `handle` is not NULL.
CUresult gs_stream_find(CUstream handle, gs_stream **stream);
/// Call before the program's stream is destroyed.
void gs_stream_forget(CUstream handle);
void gs_streams_close(void);

/// The stream's lane on `device`, made to wait for the visible commands that come before.
CUresult gs_stream_lane(gs_stream *stream, int device, gs_lane **lane);
/// Only hazards order these.
CUresult gs_stream_side_lane(gs_stream *stream, int device, bool is_outgoing, gs_lane **lane);

/// Call before commands on several devices, so that none waits for another by way of the gate.
CUresult gs_stream_fork(gs_stream *stream);
/// Makes the primary's lane wait for all that the stream's next command must follow.
CUresult gs_stream_join(gs_stream *stream);
/// Call after a visible command on the primary's lane.
void gs_stream_set_gate(gs_stream *stream);

/// Appends to `*ends` a reference to the closed end of each busy lane that a synchronisation of
/// `stream` covers; of every stream, if that is NULL. On the primary, that is just its own lane.
CUresult gs_stream_ends(gs_stream *stream, gs_fence ***ends);
