#include "runtime/api/streams.h"

#include "runtime/api/session.h"
#include "runtime/api/visible.h"
#include "support/array.h"

/// Asks each device itself, not only the primary, so that a fault on any of them is reported.
static CUresult finish(CUstream handle, bool waits) {
  gs_stream *stream = NULL;
  gs_fence **ends = NULL;
  if (handle && !gs_session.direct)
    GS_TRY(gs_stream_find(handle, &stream));
  CUresult result = gs_session.direct ? CUDA_SUCCESS : gs_stream_ends(stream, &ends);
  gs_queue queue = stream ? stream->lanes[0]->queue : (gs_queue){0, handle};
  uint64_t serial = gs_fences_next_serial();
  gs_unlock();
  GS_EACH (end, ends)
    if (result == CUDA_SUCCESS)
      result = (waits ? gs_event_synchronize : gs_event_query)((*end)->event);
  if (result == CUDA_SUCCESS)
    result = !handle ? gs_device_synchronize(0)
             : waits ? gs_queue_synchronize(queue)
                     : gs_queue_query(queue);
  gs_lock();
  if (!handle && result == CUDA_SUCCESS)
    gs_fences_done_before(serial);
  GS_EACH (end, ends)
    gs_fence_assign(end, NULL);
  arrfree(ends);
  return result;
}

CUresult gs_api_synchronize(CUstream handle) {
  return finish(handle, true);
}

CUresult gs_api_stream_query(CUstream handle) {
  return finish(handle, false);
}

CUresult gs_api_stream_destroy(CUstream handle) {
  if (handle != CU_STREAM_LEGACY)
    gs_stream_forget(handle);
  return gs_driver.cuStreamDestroy(handle);
}

CUresult gs_api_stream_wait(CUstream handle, CUevent event, unsigned flags) {
  gs_visible visible;
  GS_TRY(gs_visible_begin_blocking(&visible, handle));
  return gs_visible_end(&visible, gs_driver.cuStreamWaitEvent(visible.queue.stream, event, flags));
}

CUresult gs_api_event_record(CUstream handle, CUevent event, unsigned flags) {
  gs_visible visible;
  GS_TRY(gs_visible_begin(&visible, handle, NULL));
  return gs_visible_end(&visible,
                        gs_driver.cuEventRecordWithFlags(event, visible.queue.stream, flags));
}

CUresult gs_api_host_function(CUstream handle, CUhostFn function, void *data) {
  gs_visible visible;
  GS_TRY(gs_visible_begin_blocking(&visible, handle));
  return gs_visible_end(&visible, gs_driver.cuLaunchHostFunc(visible.queue.stream, function, data));
}

CUresult gs_api_stream_callback(CUstream handle, CUstreamCallback function, void *data,
                                unsigned flags) {
  gs_visible visible;
  GS_TRY(gs_visible_begin_blocking(&visible, handle));
  return gs_visible_end(&visible,
                        gs_driver.cuStreamAddCallback(visible.queue.stream, function, data, flags));
}
