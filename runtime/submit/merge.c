#include "runtime/submit/merge.h"

#include "runtime/device/helpers.h"
#include "runtime/device/links.h"
#include "runtime/report.h"
#include "runtime/submit/scratch.h"
#include "support/array.h"

CUresult gs_merge_begin(gs_merge *merge, gs_stream *stream, int owner, gs_use target,
                        gs_combiner combiner) {
  *merge = (gs_merge){.combiner = combiner, .owner = owner, .target = target};
  GS_TRY(gs_helpers_load());
  if (combiner.with != GS_STORE)
    return CUDA_SUCCESS;
  GS_TRY(gs_scratch_take(owner, gs_use_bytes(target), &merge->snapshot));
  return gs_submit_copy(stream, owner, merge->snapshot, gs_use_reading(target));
}

CUresult gs_merge_add_source(gs_merge *merge, int device, gs_use copy) {
  gs_merge_source source = {.device = device, .copy = copy, .outbox = copy};
  if (!gs_in_window(copy.begin))
    GS_TRY(gs_scratch_take(device, gs_use_bytes(copy), &source.outbox));
  if (!gs_link_works(device, merge->owner))
    GS_TRY(gs_scratch_take(merge->owner, gs_use_bytes(copy), &source.landing));
  arrput(merge->sources, source);
  return CUDA_SUCCESS;
}

static CUresult clear(gs_stream *stream, int device, gs_use copy, gs_combiner combiner) {
  // A memset costs the host a third of what a launch does.
  if (!copy.layout && !gs_identity_of(combiner))
    return gs_submit_fill(stream, device, copy, 0, 1);
  gs_helper helper;
  GS_TRY(gs_helper_fill_identity(&helper, gs_place_of(device, copy), gs_use_bytes(copy), combiner));
  return gs_submit_kernel(stream, device, &helper.call, &copy, 1);
}

CUresult gs_merge_clear(const gs_merge *merge, gs_stream *stream, int device) {
  GS_EACH (source, merge->sources)
    if (source->device == device && merge->combiner.with != GS_STORE)
      GS_TRY(clear(stream, device, source->copy, merge->combiner));
  return CUDA_SUCCESS;
}

/// Brings a source within the owner's reach, and says where it then is.
static CUresult deliver(const gs_merge *merge, const gs_merge_source *source, gs_stream *stream,
                        gs_use *use, gs_place *place) {
  if (source->outbox.begin != source->copy.begin)
    GS_TRY(gs_submit_copy(stream, source->device, source->outbox, gs_use_reading(source->copy)));
  bool lands = source->landing.hazards;
  *use = gs_use_reading(lands ? source->landing : source->outbox);
  *place = gs_place_of(lands ? merge->owner : source->device, *use);
  if (lands)
    return gs_submit_transfer(stream, merge->owner, source->landing, source->device,
                              gs_use_reading(source->outbox));
  gs_report.device_to_device += gs_use_bytes(*use);
  return CUDA_SUCCESS;
}

CUresult gs_merge_finish(const gs_merge *merge, gs_stream *stream) {
  gs_use uses[GS_MAX_DEVICES + 1];
  gs_place places[GS_MAX_DEVICES];
  size_t count = 0, size = gs_use_bytes(merge->target);
  for (; count < arrlenu(merge->sources); count++)
    GS_TRY(deliver(merge, &merge->sources[count], stream, &uses[count], &places[count]));
  uses[count++] = merge->target;
  if (merge->snapshot.hazards)
    uses[count++] = gs_use_reading(merge->snapshot);
  gs_helper helper;
  GS_TRY(gs_helper_merge(&helper, gs_place_of(merge->owner, merge->target), size, merge->combiner,
                         places, arrlen(merge->sources), merge->snapshot.begin));
  return gs_submit_kernel(stream, merge->owner, &helper.call, uses, count);
}

void gs_merge_free(gs_merge *merge) {
  arrfree(merge->sources);
}
