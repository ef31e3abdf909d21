#include "runtime/submit/stopwatch.h"

static gs_timer start, end;

CUresult gs_stopwatch_lap(gs_stream *stream, double *seconds) {
  gs_lane *lane = stream->lanes[0];
  *seconds = 0;
  GS_TRY(gs_stream_join(stream));
  GS_TRY(gs_timer_record(&end, lane->queue));
  GS_TRY(gs_fence_wait_a_while(gs_lane_advance(lane)));
  GS_TRY(start.event ? gs_timer_seconds(start, end, seconds) : CUDA_SUCCESS);
  return gs_timer_record(&start, lane->queue);
}

void gs_stopwatch_close(void) {
  gs_timer_free(&start);
  gs_timer_free(&end);
}
