#include "runtime/submit/lane.h"

#include "runtime/device/timeline.h"
#include "support/array.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST_POLLS = 30000, MICROSECONDS_A_POLL = 20 };

static uint64_t next_serial = 1, done_before;
static gs_mark finished[GS_MAX_DEVICES];

static bool covers(gs_mark mark, const gs_fence *fence) {
  return mark.lane_id == fence->lane_id && mark.serial >= fence->serial;
}

void gs_fence_note_done(const gs_fence *fence) {
  if (!covers(finished[fence->device], fence))
    finished[fence->device] = (gs_mark){fence->lane_id, fence->serial};
}

bool gs_fence_is_known_done(const gs_fence *fence) {
  return !fence->open_on &&
         (!fence->event || fence->serial < done_before || covers(finished[fence->device], fence));
}

gs_lane *gs_lane_new(gs_queue queue) {
  gs_lane *lane = GS_NEW(gs_lane, 1);
  lane->queue = queue;
  lane->id = next_serial++;
  return lane;
}

/// A fence that can get no event is waited for on the spot, and is left with none.
static void close_or_wait(gs_fence *fence) {
  if (gs_fence_close(fence) == CUDA_SUCCESS)
    return;
  gs_queue_synchronize(fence->open_on->queue);
  fence->open_on = NULL;
}

void gs_lane_free(gs_lane *lane) {
  if (!lane)
    return;
  close_or_wait(lane->end);
  gs_fence_assign(&lane->end, NULL);
  free(lane);
}

gs_fence *gs_lane_advance(gs_lane *lane) {
  if (!lane->end || !lane->end->open_on) {
    gs_fence *fence = GS_NEW(gs_fence, 1);
    *fence = (gs_fence){.open_on = lane, .device = lane->queue.device, .lane_id = lane->id};
    gs_fence_assign(&lane->end, fence);
  }
  return lane->end;
}

CUresult gs_lane_wait(gs_lane *lane, gs_fence *fence) {
  if (!fence || fence->lane_id == lane->id)
    return CUDA_SUCCESS;
  GS_TRY(gs_fence_close(fence));
  if (gs_fence_is_known_done(fence) || covers(lane->passed[fence->device], fence))
    return CUDA_SUCCESS;
  GS_TRY(gs_queue_wait(lane->queue, fence->event));
  lane->passed[fence->device] = (gs_mark){fence->lane_id, fence->serial};
  return CUDA_SUCCESS;
}

CUresult gs_fence_close(gs_fence *fence) {
  if (fence && fence->open_on) {
    GS_TRY(gs_queue_record(fence->open_on->queue, &fence->event));
    fence->open_on = NULL;
    fence->serial = next_serial++;
  }
  return CUDA_SUCCESS;
}

uint64_t gs_fences_next_serial(void) {
  return next_serial;
}

void gs_fences_done_before(uint64_t serial) {
  done_before = GS_MAX(done_before, serial);
}

bool gs_fence_is_done(const gs_fence *fence) {
  return gs_fence_is_known_done(fence) ||
         (fence->event && gs_event_query(fence->event) == CUDA_SUCCESS);
}

static CUresult poll_a_while(const gs_fence *fence) {

  CUresult result = fence->event ? gs_event_query(fence->event) : CUDA_SUCCESS;
  for (int poll = 0; result == CUDA_ERROR_NOT_READY && poll < MOST_POLLS; poll++) {
    usleep(MICROSECONDS_A_POLL);
    result = gs_event_query(fence->event);
  }
  return result;
}

CUresult gs_fence_wait_a_while(gs_fence *fence) {
  GS_TRY(gs_fence_close(fence));
  return GS_HOST_WAIT("wait for an event", poll_a_while(fence));
}

void gs_fence_finish(gs_fence *fence) {
  close_or_wait(fence);
  if (!gs_fence_is_known_done(fence))
    gs_event_synchronize(fence->event);
}

void gs_fence_assign(gs_fence **holder, gs_fence *fence) {
  gs_fence *old = *holder;
  if (fence)
    fence->references++;
  *holder = fence;
  if (old && --old->references == 0) {
    if (old->event)
      gs_event_recycle(old->device, old->event);
    free(old);
  }
}
