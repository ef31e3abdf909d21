#include "runtime/device/events.h"

#include "runtime/device/timeline.h"
#include "support/array.h"

static CUevent *spare_events[GS_MAX_DEVICES];

CUresult gs_queue_record(gs_queue queue, CUevent *event) {
  GS_TRY(gs_device_use(queue.device));
  CUevent **spare = &spare_events[queue.device];
  if (arrlen(*spare) == 0) {
    CUevent fresh = NULL;
    GS_TRY(gs_driver.cuEventCreate(&fresh, CU_EVENT_DISABLE_TIMING));
    arrput(*spare, fresh);
  }
  GS_TRY(gs_driver.cuEventRecord(arrlast(*spare), queue.stream));
  *event = arrpop(*spare);
  return CUDA_SUCCESS;
}

CUresult gs_queue_wait(gs_queue queue, CUevent event) {
  GS_TRY(gs_device_use(queue.device));
  return GS_TRACED(queue, gs_waiting("wait"), gs_driver.cuStreamWaitEvent(queue.stream, event, 0));
}

CUresult gs_event_query(CUevent event) {
  return GS_BESIDE_CAPTURES(gs_driver.cuEventQuery(event));
}

CUresult gs_event_synchronize(CUevent event) {
  return GS_HOST_WAIT("wait for an event", gs_driver.cuEventSynchronize(event));
}

// A wait takes the record that was current at its call, so an event can be reused at once.
void gs_event_recycle(int device, CUevent event) {
  arrput(spare_events[device], event);
}

void gs_events_close(void) {
  gs_timeline_close();
  GS_EACH_DEVICE (device) {
    GS_EACH (event, spare_events[device])
      gs_driver.cuEventDestroy(*event);
    arrfree(spare_events[device]);
  }
}

CUresult gs_timer_record(gs_timer *timer, gs_queue queue) {
  GS_TRY(gs_device_use(queue.device));
  GS_TRY(timer->event ? CUDA_SUCCESS : gs_driver.cuEventCreate(&timer->event, CU_EVENT_DEFAULT));
  return gs_driver.cuEventRecord(timer->event, queue.stream);
}

CUresult gs_timer_seconds(gs_timer start, gs_timer end, double *seconds) {
  float milliseconds = 0;
  GS_TRY(GS_BESIDE_CAPTURES(gs_driver.cuEventElapsedTime(&milliseconds, start.event, end.event)));
  *seconds = 1e-3 * milliseconds;
  return CUDA_SUCCESS;
}

void gs_timer_free(gs_timer *timer) {
  if (timer->event)
    gs_driver.cuEventDestroy(timer->event);
  timer->event = NULL;
}
