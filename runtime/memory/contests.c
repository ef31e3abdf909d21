#include "runtime/memory/contests.h"

#include "runtime/memory/seals.h"

static void write(const gs_contest *contest, gs_rule *rule) {
  gs_map set = gs_box_set(contest->buffer, &contest->box);
  gs_buffer_write(contest->buffer, set, rule, contest->owner);
  gs_map_free(&set);
}

// Each device has other rubbish in bytes that were never written, which would pass for stores.
void gs_contest_announce(const gs_contest *contest) {
  write(contest, gs_holders_define);
}

CUresult gs_contest_begin(const gs_contest *contest, gs_stream *stream, gs_merge *merge) {
  const gs_box *box = &contest->box;
  write(contest, gs_holders_write);
  GS_TRY(gs_merge_begin(merge, stream, contest->owner,
                        gs_use_of(contest->buffer, box, contest->owner, true), box->combiner));
  GS_EACH_DEVICE (device)
    if (device != contest->owner && contest->devices >> device & 1)
      GS_TRY(gs_merge_add_source(merge, device, gs_use_of(contest->buffer, box, device, true)));
  return CUDA_SUCCESS;
}

CUresult gs_contest_finish(const gs_contest *contest, gs_stream *stream, const gs_merge *merge) {
  write(contest, gs_holders_write);
  return gs_merge_finish(merge, stream);
}
