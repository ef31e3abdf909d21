// Queues a tape: as a graph if one with its outline has come before, or else node by node.
#pragma once

#include "runtime/submit/stream.h"
#include "runtime/submit/tape.h"

/// A tape that `recurs` gets a graph to itself. The others share graphs, and update them.
CUresult gs_tape_play(gs_stream *stream, const gs_tape *tape, bool recurs);

/// A bit for each device that graphs have used. No lane of such a device need cover that work.
uint64_t gs_graphs_devices(void);

/// Call before a function is unloaded or changed.
void gs_graphs_forget(void);
