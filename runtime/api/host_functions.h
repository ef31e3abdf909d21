// The program's host functions and callbacks in streams. Stream handles are resolved: none is 0.
#pragma once

#include "runtime/device/driver.h"

CUresult gs_api_host_function(CUstream handle, CUhostFn function, void *data);
/// The function is told the stream as the program `given` it.
CUresult gs_api_stream_callback(CUstream handle, CUstream given, CUstreamCallback function,
                                void *data, unsigned flags);
