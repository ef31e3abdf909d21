#include "runtime/memory/coherence.h"

#include "runtime/device/capacity.h"
#include "runtime/device/window.h"
#include "runtime/memory/eviction.h"
#include "runtime/memory/patches.h"
#include "runtime/memory/placement.h"
#include "runtime/memory/seals.h"
#include "runtime/memory/transfers.h"
#include "runtime/submit/commands.h"
#include "support/array.h"

void gs_footprint_add(gs_footprint *footprint, gs_span span, bool needed, bool written) {
  gs_range range;
  arrput(footprint->touched, span);
  while (gs_next_range(&span, &range))
    arrput(footprint->areas, ((gs_area){.buffer = range.buffer,
                                        .needs = needed ? gs_range_set(range) : NULL,
                                        .writes = written ? gs_range_set(range) : NULL}));
}

void gs_footprint_free(gs_footprint *footprint) {
  GS_EACH (area, footprint->areas) {
    gs_map_free(&area->needs);
    gs_map_free(&area->writes);
    gs_map_free(&area->repeats);
  }
  arrfree(footprint->areas);
  arrfree(footprint->touched);
}

void gs_footprint_forget_device(const gs_footprint *footprint) {
  GS_EACH (area, footprint->areas)
    area->fetched_at = 0;
}

static bool is_still_current(const gs_area *area) {
  return !area->needs || area->fetched_at == area->buffer->losses;
}

static bool is_tangled(const gs_area *area) {
  return (!is_still_current(area) && gs_map_clashes(area->buffer->holders, area->needs)) ||
         gs_map_clashes(area->buffer->holders, area->writes);
}

uint64_t gs_memory_stale_bytes(int device, const gs_footprint *footprint) {
  uint64_t bytes = 0;
  GS_EACH (area, footprint->areas) {
    if (is_tangled(area)) {
      bytes += (area->buffer->span.end - area->buffer->span.begin) / gs_crew.count;
      continue;
    }
    if (is_still_current(area))
      continue;
    gs_map stale = gs_map_select(area->buffer->holders, area->needs, gs_holders_source_for, device);
    bytes += gs_map_bytes(stale);
    gs_map_free(&stale);
  }
  return bytes;
}

static uint64_t writers_of(const gs_area *area, const gs_run *set) {
  gs_map solid = gs_map_copy(set);
  gs_set_make_solid(&solid);
  gs_map writers = gs_map_select(area->buffer->holders, solid, gs_holders_writer, 0);
  uint64_t devices = 0;
  GS_EACH (run, writers)
    devices |= run->pattern ? gs_crew.members : run->label.devices;
  gs_map_free(&solid);
  gs_map_free(&writers);
  return devices;
}

int gs_memory_last_writer(const gs_footprint *footprint) {
  uint64_t devices = 0;
  GS_EACH (area, footprint->areas)
    devices |= writers_of(area, area->writes);
  return __builtin_popcountll(devices) == 1 && devices & gs_crew.members ? __builtin_ctzll(devices)
                                                                         : -1;
}

int gs_memory_nearest_device(const gs_footprint *footprint) {
  uint64_t devices = 0, least = UINT64_MAX;
  GS_EACH (area, footprint->areas)
    devices |= writers_of(area, area->needs) & gs_crew.members;
  int nearest = devices ? __builtin_ctzll(devices) : gs_crew.at[0];
  gs_footprint_forget_device(footprint);
  for (uint64_t rest = devices; rest && devices & (devices - 1) && least > 0; rest &= rest - 1) {
    uint64_t bytes = gs_memory_stale_bytes(__builtin_ctzll(rest), footprint);
    nearest = bytes < least ? __builtin_ctzll(rest) : nearest;
    least = GS_MIN(least, bytes);
  }
  return nearest;
}

/// Makes `device` the only holder of `set`, and frees that.
static CUresult take_over(gs_stream *stream, int device, gs_buffer *buffer, gs_map set) {
  CUresult result = gs_make_room_for(stream, device, buffer, set);
  if (result == CUDA_SUCCESS)
    result = gs_memory_fetch(stream, device, buffer, set, 0);
  buffer->losses++;
  if (result == CUDA_SUCCESS)
    gs_map_update(&buffer->holders, set, gs_holders_write, device);
  gs_map_free(&set);
  return result;
}

CUresult gs_memory_restripe(gs_stream *stream, gs_range range) {
  gs_map all = gs_range_set(range);
  gs_run ends = *all;
  gs_map_free(&all);
  for (int member = 0, count = gs_crew_open_count(); member < count; member++)
    GS_TRY(take_over(stream, gs_crew.at[member], range.buffer,
                     gs_stripe(ends.begin, ends.end, member, count)));
  return CUDA_SUCCESS;
}

CUresult gs_memory_restripe_all(void) {
  gs_stream *stream = NULL;
  gs_range range;
  GS_TRY(gs_stream_find(CU_STREAM_LEGACY, &stream));
  for (gs_span rest = gs_whole_window(); gs_next_range(&rest, &range);)
    GS_TRY(gs_memory_restripe(stream, range));
  return CUDA_SUCCESS;
}

static CUresult hand_over_stripe(gs_stream *stream, gs_buffer *buffer, int member) {
  int heir = gs_crew.at[member];
  gs_map stripe =
      gs_stripe(0, (int64_t)(buffer->span.end - buffer->span.begin), member, gs_crew.count);
  // First, or making room could drop the crew's copy of a byte that is not being taken over.
  gs_map_update(&buffer->holders, stripe, gs_holders_keep_to_crew, heir);
  gs_map outside = gs_map_select(buffer->holders, stripe, gs_holders_if_outside_crew, 0);
  gs_map_free(&stripe);
  return take_over(stream, heir, buffer, outside);
}

CUresult gs_memory_hand_over(void) {
  gs_stream *stream = NULL;
  gs_range range;
  GS_TRY(gs_stream_find(CU_STREAM_LEGACY, &stream));
  for (gs_span rest = gs_whole_window(); gs_next_range(&rest, &range);)
    GS_EACH_MEMBER (member)
      GS_TRY(GS_INSIST(hand_over_stripe(stream, range.buffer, member)));
  return CUDA_SUCCESS;
}

CUresult gs_memory_untangle(gs_stream *stream, const gs_footprint *footprint) {
  GS_EACH (area, footprint->areas) {
    gs_placements_note(area->buffer);
    if (!is_tangled(area))
      continue;
    gs_range whole = {area->buffer, area->buffer->span};
    gs_map all = gs_range_set(whole);
    gs_map_update(&area->buffer->holders, all, gs_holders_forget_copies, 0);
    area->buffer->losses++;
    gs_map_free(&all);
    if (is_tangled(area))
      GS_TRY(gs_memory_restripe(stream, whole));
  }
  return CUDA_SUCCESS;
}

static gs_label if_never_written(gs_label old, int device) {
  (void)device;
  return (gs_label){.devices = !old.devices};
}

void gs_memory_define_inputs(const gs_footprint *footprint) {
  bool repeats = false;
  GS_EACH (area, footprint->areas)
    repeats |= area->repeats != NULL;
  GS_EACH (area, footprint->areas)
    if (repeats && !is_still_current(area) &&
        gs_map_has(area->buffer->holders, area->needs, if_never_written, 0)) {
      gs_map_update(&area->buffer->holders, area->needs, gs_holders_define, 0);
      area->buffer->losses++;
    }
}

/// The part of `wanted` that is in or near the range's buffer. On the primary, whoever needs a
/// whole buffer may be a kernel with no footprint, so that gets both margins.
static gs_span backing_of(int device, gs_range range, gs_span wanted) {
  gs_span own = range.buffer->span;
  if (device == 0 && wanted.begin <= own.begin && wanted.end >= own.end)
    wanted = gs_whole_window();
  return (gs_span){GS_MAX(wanted.begin, own.begin - GS_MARGIN),
                   GS_MIN(wanted.end, own.end + GS_MARGIN)};
}

/// It lasts until the next call.
static gs_span *all_backing_of(int device, const gs_footprint *footprint) {
  static gs_span *backing;
  gs_range range;
  GS_CLEAR(backing);
  GS_EACH (span, footprint->touched)
    for (gs_span rest = *span; gs_next_range(&rest, &range);)
      arrput(backing, backing_of(device, range, *span));
  gs_spans_add(&backing, footprint->scratch);
  return backing;
}

uint64_t gs_memory_backing_bytes(int device, const gs_footprint *footprint) {
  return gs_granule_bytes(all_backing_of(device, footprint));
}

/// A part whose edge creeps through a buffer would map one granule after another. Once that has
/// gone on for a while, its device backs ahead.
static CUresult back_creeping(int device, gs_span span) {
  enum { PATIENCE = 12, LARGEST_STEP = 2, STEP_AHEAD = 16 };
  static int small_steps[GS_MAX_DEVICES];
  uint64_t before = gs_window_bytes_on(device), granule = gs_devices.granule;
  GS_TRY(gs_window_back(device, span.begin, span.end));
  uint64_t step = gs_window_bytes_on(device) - before;
  if (step == 0 || step > LARGEST_STEP * granule || step >= span.end - span.begin)
    return CUDA_SUCCESS;
  const gs_buffer *buffer = gs_buffer_at(span.begin + (span.end - span.begin) / 2);
  if (!buffer || gs_is_crowded() || ++small_steps[device] <= PATIENCE)
    return CUDA_SUCCESS;
  return gs_window_back(device, GS_MAX(span.begin - STEP_AHEAD * granule, buffer->span.begin),
                        GS_MIN(span.end + STEP_AHEAD * granule, buffer->span.end));
}

static CUresult back(gs_stream *stream, int device, const gs_footprint *footprint) {
  const gs_span *backing = all_backing_of(device, footprint);
  GS_TRY(gs_make_room(stream, device, backing));
  GS_EACH (span, backing)
    GS_TRY(back_creeping(device, *span));
  return CUDA_SUCCESS;
}

CUresult gs_memory_claim(gs_buffer *buffer) {
  gs_range whole = {buffer, buffer->span};
  gs_span backing = backing_of(0, whole, buffer->span);
  GS_TRY(gs_window_back(0, backing.begin, backing.end));
  gs_map all = gs_range_set(whole);
  gs_buffer_write(buffer, all, gs_holders_write, 0);
  gs_map_free(&all);
  return CUDA_SUCCESS;
}

CUresult gs_memory_gather(void) {
  gs_stream *stream = NULL;
  gs_footprint all = {0};
  GS_TRY(gs_stream_find(CU_STREAM_LEGACY, &stream));
  gs_footprint_add(&all, gs_whole_window(), true, true);
  CUresult result = gs_memory_prepare(stream, 0, &all, 0);
  if (result == CUDA_SUCCESS)
    gs_memory_note_writes(0, &all);
  gs_footprint_free(&all);
  return result;
}

static CUresult fetch_areas(gs_stream *stream, int device, const gs_footprint *footprint,
                            uint64_t batch, bool can_wait) {
  GS_EACH (area, footprint->areas)
    if (area->can_wait == can_wait && !is_still_current(area)) {
      GS_TRY(gs_memory_fetch(stream, device, area->buffer, area->needs, batch));
      area->fetched_at = area->buffer->losses;
    }
  return CUDA_SUCCESS;
}

CUresult gs_memory_prepare(gs_stream *stream, int device, const gs_footprint *footprint,
                           uint64_t batch) {
  CUresult result = back(stream, device, footprint);
  // Only what is too large for the device may be refused.
  if (result == CUDA_ERROR_OUT_OF_MEMORY &&
      gs_memory_backing_bytes(device, footprint) <= gs_capacity_when_crowded(device))
    result = GS_INSIST(back(stream, device, footprint));
  GS_TRY(result);
  return fetch_areas(stream, device, footprint, batch, false);
}

CUresult gs_memory_prepare_the_rest(gs_stream *stream, int device, const gs_footprint *footprint,
                                    uint64_t batch) {
  return fetch_areas(stream, device, footprint, batch, true);
}

static void add_uses(gs_use **uses, gs_buffer *buffer, const gs_run *set, int device, bool writes) {
  GS_EACH (run, set) {
    gs_box hull = gs_box_of_run(buffer, run);
    arrput(*uses, gs_use_of(buffer, &hull, device, writes));
  }
}

void gs_memory_add_uses(gs_use **uses, int device, const gs_footprint *footprint) {
  GS_EACH (area, footprint->areas) {
    add_uses(uses, area->buffer, area->needs, device, false);
    add_uses(uses, area->buffer, area->writes, device, true);
    add_uses(uses, area->buffer, area->repeats, device, true);
  }
}

void gs_memory_note_writes(int device, const gs_footprint *footprint) {
  GS_EACH (area, footprint->areas)
    gs_buffer_write(area->buffer, area->writes, gs_holders_write, device);
}

void gs_memory_note_repeats(int device, const gs_footprint *footprint) {
  GS_EACH (area, footprint->areas)
    if (area->repeats)
      gs_map_update(&area->buffer->holders, area->repeats, gs_holders_read, device);
}
