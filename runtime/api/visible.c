#include "runtime/api/visible.h"

#include "runtime/api/batch/backlog.h"
#include "runtime/api/schedule/timetable.h"
#include "runtime/api/session.h"
#include "runtime/memory/variables.h"
#include "support/array.h"

CUresult gs_visible_begin(gs_visible *visible, CUstream handle, const gs_footprint *footprint) {
  static const gs_footprint nothing;
  *visible = (gs_visible){.queue = {0, handle}};
  if (!gs_is_tracking())
    return gs_device_use(0);
  footprint = footprint ? footprint : &nothing;
  GS_TRY(gs_backlog_flush());
  gs_timetable_clear();
  GS_TRY(gs_stream_find(handle, &visible->stream));
  GS_TRY(gs_submit_off_tape(visible->stream));
  visible->queue = visible->stream->lanes[0]->queue;
  GS_TRY(gs_memory_prepare(visible->stream, 0, footprint, 0));
  GS_TRY(gs_stream_join(visible->stream));
  visible->footprint = footprint;
  gs_memory_add_uses(&visible->uses, 0, footprint);
  gs_lane *lane = NULL;
  CUresult result =
      gs_submit_begin(visible->stream, 0, visible->uses, arrlenu(visible->uses), &lane);
  if (result == CUDA_SUCCESS)
    result = gs_device_use(0);
  return result == CUDA_SUCCESS ? result : gs_visible_end(visible, result);
}

CUresult gs_visible_begin_blocking(gs_visible *visible, CUstream handle) {
  GS_TRY(gs_visible_begin(visible, handle, NULL));
  CUresult result = visible->stream ? gs_fence_close(visible->stream->lanes[0]->end) : CUDA_SUCCESS;
  return result == CUDA_SUCCESS ? result : gs_visible_end(visible, result);
}

CUresult gs_visible_end(gs_visible *visible, CUresult result) {
  if (!visible->stream)
    return result;
  if (result == CUDA_SUCCESS) {
    gs_submit_end(visible->stream->lanes[0], visible->uses, arrlenu(visible->uses));
    gs_memory_note_writes(0, visible->footprint);
  }
  arrfree(visible->uses);
  gs_stream_set_gate(visible->stream);
  return result;
}

CUresult gs_visible_end_writing_variables(gs_visible *visible, CUresult result) {
  gs_visible_end(visible, result);
  gs_variables_note_write(NULL, visible->stream ? visible->stream->lanes[0] : NULL);
  return result;
}
