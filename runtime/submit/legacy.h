// The order between the primary's legacy stream and its blocking streams, as explicit waits.
//
// The driver's own is not enough. A slice has none: all its streams are non-blocking. And a GPU
// reads a pinned upload of a few KiB without regard to it, which a large upload's pieces can be.
#pragma once

#include "runtime/device/driver.h"

void gs_legacy_add(CUstream blocking);
bool gs_legacy_has(CUstream handle);
/// Call before the stream is destroyed.
CUresult gs_legacy_remove(CUstream handle);
void gs_legacy_close(void);

/// Call before a command in the stream.
CUresult gs_legacy_order(CUstream handle);

/// Call before a command in a stream that is not known.
CUresult gs_legacy_order_all(void);
