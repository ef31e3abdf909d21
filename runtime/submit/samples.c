#include "runtime/submit/samples.h"

#include "runtime/submit/holds.h"
#include "support/array.h"

#include <string.h>

typedef struct gs_timed_kernel {
  gs_timer start, end;
  gs_fence *fence;
} timed_kernel;

// A timer that fails spoils the sample, and not the launch.
CUresult gs_submit_timed(gs_sample *sample, gs_stream *stream, int device,
                         const gs_kernel_call *call, const gs_use *uses, size_t count) {
  if (!sample)
    return gs_submit_kernel(stream, device, call, uses, count);
  gs_lane *lane = NULL;
  timed_kernel timed = {0};
  GS_TRY(gs_submit_begin(stream, device, uses, count, &lane));
  sample->is_spoilt |= gs_timer_record(&timed.start, lane->queue) != CUDA_SUCCESS;
  CUresult result = gs_submit_kernel(stream, device, call, uses, count);
  gs_fence_assign(&timed.fence, gs_lane_advance(lane));
  sample->is_spoilt |= result != CUDA_SUCCESS ||
                       gs_timer_record(&timed.end, lane->queue) != CUDA_SUCCESS ||
                       gs_fence_close(timed.fence) != CUDA_SUCCESS;
  arrput(sample->kernels, timed);
  return result;
}

bool gs_sample_is_empty(const gs_sample *sample) {
  return !sample->kernels;
}

bool gs_sample_has_begun(const gs_sample *sample) {
  return sample->is_spoilt || gs_event_query(sample->kernels->start.event) == CUDA_SUCCESS;
}

bool gs_sample_has_ended(const gs_sample *sample) {
  for (ptrdiff_t i = arrlen(sample->kernels) - 1; i >= 0 && !sample->is_spoilt; i--)
    if (!gs_fence_is_done(sample->kernels[i].fence))
      return false;
  return true;
}

void gs_sample_wait(gs_sample *sample) {
  if (sample->was_waited_for || sample->is_spoilt || !gs_holds_are_over_now())
    return;
  sample->was_waited_for = true;
  GS_EACH (timed, sample->kernels)
    if (gs_fence_wait_a_while(timed->fence) != CUDA_SUCCESS)
      return;
}

bool gs_sample_take(gs_sample *sample, double seconds[GS_MAX_DEVICES]) {
  bool ok = !sample->is_spoilt;
  memset(seconds, 0, GS_MAX_DEVICES * sizeof *seconds);
  GS_EACH (timed, sample->kernels) {
    double own = 0;
    ok = ok && gs_timer_seconds(timed->start, timed->end, &own) == CUDA_SUCCESS;
    seconds[timed->fence->device] += own;
  }
  gs_sample_free(sample);
  return ok;
}

void gs_sample_free(gs_sample *sample) {
  GS_EACH (timed, sample->kernels) {
    gs_timer_free(&timed->start);
    gs_timer_free(&timed->end);
    gs_fence_assign(&timed->fence, NULL);
  }
  arrfree(sample->kernels);
  *sample = (gs_sample){0};
}
