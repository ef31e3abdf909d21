// A lane is an in-order queue on one device. A fence is a point in a lane that others can wait for.
#pragma once

#include "runtime/device/events.h"

/// Its event is recorded only when someone needs it. Until then the fence is open, and it moves
/// along with the lane's end.
typedef struct gs_fence {
  int references;
  struct gs_lane *open_on;
  CUevent event;
  int device;
  uint64_t lane_id;
  uint64_t serial; ///< Its place in the order in which fences were closed.
} gs_fence;

/// A closed fence, without a reference.
typedef struct gs_mark {
  uint64_t lane_id, serial;
} gs_mark;

typedef struct gs_lane {
  gs_queue queue;
  uint64_t id;
  gs_fence *end; ///< Covers all that was submitted. NULL before the first command.
  /// The latest fence of each device that this lane has waited for, to skip waits that add nothing.
  gs_mark passed[GS_MAX_DEVICES];
} gs_lane;

gs_lane *gs_lane_new(gs_queue queue);
/// Its fences stay valid. The queue is the caller's to destroy, afterwards.
void gs_lane_free(gs_lane *lane);

/// Call after each command. Returns the fence that covers it, without a reference.
gs_fence *gs_lane_advance(gs_lane *lane);
CUresult gs_lane_wait(gs_lane *lane, gs_fence *fence);

/// Pins an open fence where it is, so that later commands do not delay those who wait for it.
CUresult gs_fence_close(gs_fence *fence);
/// For gs_fences_done_before, once all work up to now is known to have finished.
uint64_t gs_fences_next_serial(void);
void gs_fences_done_before(uint64_t serial);
/// The host has waited for this closed fence, so nobody need wait for it or its lane's earlier
/// ones.
void gs_fence_note_done(const gs_fence *fence);
/// By those two alone.
bool gs_fence_is_known_done(const gs_fence *fence);
bool gs_fence_is_done(const gs_fence *fence);
/// For about two seconds, since the lane may be waiting for this thread. Then CUDA_ERROR_NOT_READY.
CUresult gs_fence_wait_a_while(gs_fence *fence);
/// Waits on the host. It fails only with its context, and then nothing is running either.
void gs_fence_finish(gs_fence *fence);
/// Points `*holder` at `fence`, moving a reference. Either may be NULL.
void gs_fence_assign(gs_fence **holder, gs_fence *fence);
