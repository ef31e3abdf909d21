// Pinned memory through which a tape's kernels pass bytes between devices that have no link.
#pragma once

#include "runtime/submit/hazards.h"

/// Room for the tape that is running, as a use that writes. False for a size that is better left
/// to the copy engines.
bool gs_relay_take(uint64_t tape_id, size_t size, gs_use *use);
void gs_relay_close(void);
