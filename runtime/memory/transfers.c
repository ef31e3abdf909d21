#include "runtime/memory/transfers.h"

#include "runtime/device/window.h"
#include "runtime/memory/stretches.h"
#include "support/array.h"

CUresult gs_backed_use(gs_use *use, gs_buffer *buffer, const gs_box *box, int device, bool writes) {
  *use = gs_use_of(buffer, box, device, writes);
  return gs_window_back(device, use->begin, use->end);
}

/// On a tape, copies with no gaps share one kernel. So small gaps go along, if the source has them.
static void close_gaps(gs_patch *patch, const gs_buffer *buffer) {
  gs_box hull = {.offset = patch->box.offset, .width = gs_box_end(&patch->box) - patch->box.offset};
  if (patch->box.rank == 0 || !gs_is_taping() || hull.width / 9 * 8 > gs_box_bytes(&patch->box))
    return;
  gs_map set = gs_box_set(buffer, &hull);
  if (!gs_map_has(buffer->holders, set, gs_holders_source_for, __builtin_ctzll(patch->devices)))
    patch->box = hull;
  gs_map_free(&set);
}

static CUresult transfer(gs_stream *stream, int device, gs_buffer *buffer, const gs_patch *patch,
                         uint64_t batch) {
  int source = __builtin_ctzll(patch->devices);
  gs_use to, from;
  GS_TRY(gs_backed_use(&from, buffer, &patch->box, source, false));
  GS_TRY(gs_backed_use(&to, buffer, &patch->box, device, true));
  // Hazards know only hulls, and those of a grid's columns all overlap.
  // But what comes from the store can be passed on within the batch.
  to.batch = from.batch = patch->box.rank && !gs_is_store(source) ? batch : 0;
  return gs_submit_transfer(stream, device, to, source, from);
}

CUresult gs_memory_fetch(gs_stream *stream, int device, gs_buffer *buffer, const gs_run *set,
                         uint64_t batch) {
  gs_map stale = gs_map_select(buffer->holders, set, gs_holders_source_for, device);
  gs_patch *patches = gs_stretches_of(buffer, stale);
  gs_map_free(&stale);
  CUresult result = CUDA_SUCCESS;
  GS_EACH (patch, patches) {
    close_gaps(patch, buffer);
    if (result == CUDA_SUCCESS)
      result = transfer(stream, device, buffer, patch, batch);
  }
  arrfree(patches);
  if (result == CUDA_SUCCESS)
    gs_map_update(&buffer->holders, set, gs_holders_read, device);
  return result;
}
