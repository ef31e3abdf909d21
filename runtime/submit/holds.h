// Host functions that have not returned. One may be waiting for the very thread that is calling us,
// while testing a link, opening a device or loading code can wait for all queued work.
#pragma once

#include "runtime/submit/lane.h"

/// Call before a host function is queued. It tests every link that could be needed behind it.
void gs_holds_prepare(void);

/// Call after it is queued on `lane`.
CUresult gs_holds_add(gs_lane *lane);

/// Waits a while for them, once each. False if one is still there.
bool gs_holds_are_over(void);

/// The same, with no wait.
bool gs_holds_are_over_now(void);

void gs_holds_close(void);
