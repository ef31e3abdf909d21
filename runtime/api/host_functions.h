// The program's host functions and callbacks in streams. Stream handles are resolved: none is 0.
#pragma once

#include "runtime/device/driver.h"

CUresult gs_api_host_function(CUstream handle, CUhostFn function, void *data);
/// The function is told the stream as the program `given` it.
CUresult gs_api_stream_callback(CUstream handle, CUstream given, CUstreamCallback function,
                                void *data, unsigned flags);

/// Call during a rest, after work that may wait for the host. To end a rest is to wait for the
/// device, so that must know what is pending.
CUresult gs_hold_behind(CUstream handle);
