#include "runtime/memory/coherence.h"

#include "runtime/device/window.h"
#include "runtime/memory/patches.h"
#include "runtime/memory/placement.h"
#include "runtime/memory/seals.h"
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
      bytes += (area->buffer->span.end - area->buffer->span.begin) / gs_devices.count;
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
  gs_use to = gs_use_of(buffer, &patch->box, device, true);
  gs_use from = gs_use_of(buffer, &patch->box, source, false);
  // Hazards know only hulls, and those of a grid's columns all overlap.
  to.batch = from.batch = patch->box.rank ? batch : 0;
  GS_TRY(gs_window_back(source, from.begin, from.end));
  GS_TRY(gs_window_back(device, to.begin, to.end));
  return gs_submit_transfer(stream, device, to, source, from);
}

static CUresult fetch(gs_stream *stream, int device, gs_buffer *buffer, const gs_run *set,
                      uint64_t batch) {
  gs_map stale = gs_map_select(buffer->holders, set, gs_holders_source_for, device);
  gs_patch *patches = gs_map_patches(stale, (int64_t)buffer->span.begin);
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

/// Makes `device` the only holder of `set`, and frees that.
static CUresult take_over(gs_stream *stream, int device, gs_buffer *buffer, gs_map set) {
  CUresult result = fetch(stream, device, buffer, set, 0);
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
  GS_EACH_DEVICE (device)
    GS_TRY(take_over(stream, device, range.buffer,
                     gs_stripe(ends.begin, ends.end, device, gs_devices.open_count)));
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

/// Backs the part of `wanted` that is in or near the range's buffer. On the primary, whoever needs
/// a whole buffer may be a kernel with no footprint, so that gets both margins.
static CUresult back_range(int device, gs_range range, gs_span wanted) {
  gs_span own = range.buffer->span;
  if (device == 0 && wanted.begin <= own.begin && wanted.end >= own.end)
    wanted = gs_whole_window();
  return gs_window_back(device, GS_MAX(wanted.begin, own.begin - GS_MARGIN),
                        GS_MIN(wanted.end, own.end + GS_MARGIN));
}

static CUresult back(int device, const gs_span *spans) {
  gs_range range;
  GS_EACH (span, spans)
    for (gs_span rest = *span; gs_next_range(&rest, &range);)
      GS_TRY(back_range(device, range, *span));
  return CUDA_SUCCESS;
}

CUresult gs_memory_claim(gs_buffer *buffer) {
  gs_range whole = {buffer, buffer->span};
  GS_TRY(back_range(0, whole, buffer->span));
  gs_map all = gs_range_set(whole);
  gs_buffer_write(buffer, all, gs_holders_write, 0);
  gs_map_free(&all);
  return CUDA_SUCCESS;
}

CUresult gs_memory_gather(void) {
  gs_stream *stream = NULL;
  gs_range range;
  GS_TRY(gs_stream_find(CU_STREAM_LEGACY, &stream));
  for (gs_span rest = gs_whole_window(); gs_next_range(&rest, &range);) {
    GS_TRY(back_range(0, range, range.span));
    GS_TRY(take_over(stream, 0, range.buffer, gs_range_set(range)));
    GS_TRY(gs_memory_claim(range.buffer));
  }
  return CUDA_SUCCESS;
}

static CUresult fetch_areas(gs_stream *stream, int device, const gs_footprint *footprint,
                            uint64_t batch, bool can_wait) {
  GS_EACH (area, footprint->areas)
    if (area->can_wait == can_wait && !is_still_current(area)) {
      GS_TRY(fetch(stream, device, area->buffer, area->needs, batch));
      area->fetched_at = area->buffer->losses;
    }
  return CUDA_SUCCESS;
}

CUresult gs_memory_prepare(gs_stream *stream, int device, const gs_footprint *footprint,
                           uint64_t batch) {
  GS_TRY(back(device, footprint->touched));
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
