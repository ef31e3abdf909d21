// Streams, events and synchronisation. Stream handles are resolved: none is 0.
#pragma once

#include "runtime/device/driver.h"

/// Waits for the stream's work on every device; for all work if `handle` is NULL.
/// Lets go of the runtime's lock meanwhile.
CUresult gs_api_synchronize(CUstream handle);

/// Comes first in every call that takes a stream.
CUresult gs_api_stream_order(CUstream handle);
#define GS_IN_ORDER(handle, ...)                                                                   \
  __extension__({                                                                                  \
    CUresult ordered_ = gs_api_stream_order(handle);                                               \
    ordered_ == CUDA_SUCCESS ? (__VA_ARGS__) : ordered_;                                           \
  })

CUresult gs_api_stream_create(CUstream *handle, unsigned flags, int priority);
CUresult gs_api_stream_query(CUstream handle);
CUresult gs_api_stream_destroy(CUstream handle);
CUresult gs_api_stream_wait(CUstream handle, CUevent event, unsigned flags);
CUresult gs_api_event_record(CUstream handle, CUevent event, unsigned flags);
CUresult gs_api_event_finish(CUevent event, bool waits);
CUresult gs_api_capture_begin(CUstream handle, CUstreamCaptureMode mode);
CUresult gs_api_capture_end(CUstream handle, CUgraph *graph);
