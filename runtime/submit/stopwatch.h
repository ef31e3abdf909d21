// Times a stream by the primary's own clock.
#pragma once

#include "runtime/submit/stream.h"

/// Waits for the stream, gives the seconds since the lap before, and starts the next. It gives up
/// as gs_fence_wait_a_while does. The first lap takes no time.
CUresult gs_stopwatch_lap(gs_stream *stream, double *seconds);
void gs_stopwatch_close(void);
