#include "runtime/api/streams.h"

#include "runtime/api/allocation.h"
#include "runtime/api/batch/backlog.h"
#include "runtime/api/schedule/timetable.h"
#include "runtime/api/session.h"
#include "runtime/api/visible.h"
#include "runtime/submit/legacy.h"
#include "runtime/submit/playback.h"
#include "support/array.h"

/// The primary goes on when a device that it waits for has failed. Slices fail together.
static CUresult fault_among(uint64_t devices) {
  GS_EACH_DEVICE (device) {
    if (!(devices >> device & 1) || gs_devices.at[device].gpu == gs_devices.at[0].gpu)
      continue;
    CUresult result = gs_queue_query((gs_queue){device, CU_STREAM_LEGACY});
    gs_devices_leave();
    GS_TRY(result == CUDA_ERROR_NOT_READY ? CUDA_SUCCESS : result);
  }
  return CUDA_SUCCESS;
}

/// Asks each device itself, not only the primary, so that a fault on any of them is reported.
static CUresult finish(CUstream handle, bool waits) {
  gs_stream *stream = NULL;
  gs_fence **ends = NULL;
  GS_TRY(gs_backlog_flush());
  if (handle && gs_is_tracking())
    GS_TRY(gs_stream_find(handle, &stream));
  CUresult result = gs_is_tracking() ? gs_stream_ends(stream, &ends) : CUDA_SUCCESS;
  gs_queue queue = stream ? stream->lanes[0]->queue : (gs_queue){0, handle};
  uint64_t serial = gs_fences_next_serial();
  gs_unlock();
  GS_EACH (end, ends)
    if (result == CUDA_SUCCESS && (*end)->device > 0)
      result = (waits ? gs_event_synchronize : gs_event_query)((*end)->event);
  if (result == CUDA_SUCCESS)
    result = !handle ? gs_device_synchronize(0)
             : waits ? gs_queue_synchronize(queue)
                     : gs_queue_query(queue);
  gs_lock();
  if (!handle && result == CUDA_SUCCESS)
    gs_fences_done_before(serial);
  GS_EACH (end, ends) {
    if (result == CUDA_SUCCESS)
      gs_fence_note_done(*end);
    gs_fence_assign(end, NULL);
  }
  arrfree(ends);
  // Another thread may have added to it meanwhile, and the caller may be about to free something.
  CUresult flushed = gs_backlog_flush();
  GS_TRY(result);
  GS_TRY(flushed);
  gs_timetable_clear();
  return gs_is_tracking() ? fault_among(gs_graphs_devices()) : CUDA_SUCCESS;
}

CUresult gs_api_synchronize(CUstream handle) {
  return finish(handle, true);
}

CUresult gs_api_stream_query(CUstream handle) {
  return finish(handle, false);
}

CUresult gs_api_stream_destroy(CUstream handle) {
  gs_allocation_forget_stream(handle);
  if (handle != CU_STREAM_LEGACY)
    gs_stream_forget(handle);
  GS_TRY(gs_legacy_remove(handle));
  return gs_driver.cuStreamDestroy(handle);
}

CUresult gs_api_stream_create(CUstream *handle, unsigned flags, int priority) {
  GS_TRY(gs_driver.cuStreamCreateWithPriority(handle, flags, priority));
  if (!(flags & CU_STREAM_NON_BLOCKING))
    gs_legacy_add(*handle);
  return CUDA_SUCCESS;
}

CUresult gs_api_stream_order(CUstream handle) {
  gs_stream *stream = NULL;
  if (gs_is_tracking()) {
    GS_TRY(gs_stream_find(handle, &stream));
    GS_TRY(gs_backlog_turn_to(stream));
  }
  return gs_is_tracking() || gs_devices.at[0].slice
             ? gs_legacy_order(stream ? stream->lanes[0]->queue.stream : handle)
             : CUDA_SUCCESS;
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

CUresult gs_api_event_finish(CUevent event, bool waits) {
  gs_unlock();
  CUresult result = waits ? gs_event_synchronize(event) : gs_driver.cuEventQuery(event);
  gs_lock();
  GS_TRY(result);
  GS_TRY(gs_is_tracking() ? fault_among(UINT64_MAX) : CUDA_SUCCESS);
  return gs_session_error();
}

// A graph records the program's own calls and addresses, and replays them on the primary.
CUresult gs_api_capture_begin(CUstream handle, CUstreamCaptureMode mode) {
  GS_TRY(gs_mode_hold());
  CUresult result = gs_device_use(0);
  if (result == CUDA_SUCCESS)
    result = gs_driver.cuStreamBeginCapture(handle, mode);
  if (result != CUDA_SUCCESS)
    gs_mode_release();
  return result;
}

CUresult gs_api_capture_end(CUstream handle, CUgraph *graph) {
  bool was_capturing = gs_queue_is_capturing((gs_queue){0, handle});
  CUresult result = gs_driver.cuStreamEndCapture(handle, graph);
  // A capture that began through another call has put the runtime in direct mode.
  if (was_capturing && !gs_queue_is_capturing((gs_queue){0, handle}) && gs_mode.kind == GS_RESTING)
    gs_mode_release();
  return result;
}
