#include "runtime/api/host_functions.h"

#include "runtime/api/mode.h"
#include "runtime/api/visible.h"
#include "runtime/device/timeline.h"
#include "runtime/submit/holds.h"
#include "support/array.h"

#include <stdlib.h>

static CUresult begin_host_function(gs_visible *visible, CUstream handle) {
  if (gs_is_tracking())
    gs_holds_prepare();
  return gs_visible_begin_blocking(visible, handle);
}

CUresult gs_hold_behind(CUstream handle) {
  gs_stream *stream = NULL;
  if (gs_mode.kind != GS_RESTING || gs_mode.holds > 0)
    return CUDA_SUCCESS;
  GS_TRY(gs_stream_find(handle, &stream));
  gs_lane_advance(stream->lanes[0]);
  return gs_holds_add(stream->lanes[0]);
}

static CUresult end_host_function(gs_visible *visible, CUresult result) {
  GS_TRY(gs_visible_end(visible, result));
  return visible->stream ? gs_holds_add(visible->stream->lanes[0])
                         : gs_hold_behind(visible->queue.stream);
}

CUresult gs_api_host_function(CUstream handle, CUhostFn function, void *data) {
  gs_visible visible;
  GS_TRY(begin_host_function(&visible, handle));
  return end_host_function(
      &visible, GS_TRACED(visible.queue, gs_host_function,
                          gs_driver.cuLaunchHostFunc(visible.queue.stream, function, data)));
}

typedef struct callback {
  CUstreamCallback function;
  CUstream given;
  void *data;
} callback;

static void call_back(CUstream used, CUresult status, void *data) {
  (void)used;
  callback call = *(callback *)data;
  free(data);
  call.function(call.given, status, call.data);
}

CUresult gs_api_stream_callback(CUstream handle, CUstream given, CUstreamCallback function,
                                void *data, unsigned flags) {
  gs_visible visible;
  GS_TRY(function ? begin_host_function(&visible, handle) : CUDA_ERROR_INVALID_VALUE);
  callback *call = GS_NEW(callback, 1);
  *call = (callback){function, given, data};
  CUresult result =
      GS_TRACED(visible.queue, gs_host_function,
                gs_driver.cuStreamAddCallback(visible.queue.stream, call_back, call, flags));
  if (result != CUDA_SUCCESS)
    free(call);
  return end_host_function(&visible, result);
}
