// The file that GRIDSPLIT_TRACE names, in Chrome's trace format. Any thread may add to it.
#pragma once

#include "support/message.h"

#include <stdint.h>

enum { GS_TRACE_HOST = -1 };

typedef struct gs_trace_route {
  int from, to;
  uint64_t bytes; ///< 0 if there is no transfer.
} gs_trace_route;

/// What a track was doing. Its strings last as long as the process, and zeros are left out.
typedef struct gs_activity {
  const char *category, *name;
  const char *kernel; ///< The one that it served, if that is not its name.
  uint64_t launch, blocks, bytes;
  gs_trace_route route;
} gs_activity;

extern bool gs_is_tracing;

void gs_trace_open(int descriptor);

/// `track` is any number that stands for one stream or thread. Its slices must come in order. One
/// that took no time is left out.
void gs_trace_slice(int device, uint64_t track, const gs_activity *activity, double start,
                    double seconds);

/// Counts a command that could not be timed.
void gs_trace_note_loss(void);
void gs_trace_close(void);
