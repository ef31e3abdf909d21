#include "runtime/memory/eviction.h"

#include "runtime/device/capacity.h"
#include "runtime/device/window.h"
#include "runtime/memory/transfers.h"
#include "runtime/submit/holds.h"
#include "runtime/submit/scratch.h"
#include "support/array.h"

static gs_span *granules_of(const gs_span *spans) {
  gs_span *granules = NULL;
  uint64_t unit = gs_devices.granule;
  GS_EACH (span, spans)
    if (span->begin < span->end)
      arrput(granules, ((gs_span){span->begin / unit * unit, GS_ROUND_UP(span->end, unit)}));
  gs_spans_normalise(granules);
  return granules;
}

static uint64_t bytes_within(const gs_span *spans, gs_span limits) {
  uint64_t bytes = 0;
  for (ptrdiff_t i = GS_FIRST_WHERE(spans, span, span->end > limits.begin);
       i < arrlen(spans) && spans[i].begin < limits.end; i++)
    bytes += GS_MIN(spans[i].end, limits.end) - GS_MAX(spans[i].begin, limits.begin);
  return bytes;
}

uint64_t gs_granule_bytes(const gs_span *spans) {
  gs_span *granules = granules_of(spans);
  uint64_t bytes = bytes_within(granules, (gs_span){0, UINT64_MAX});
  arrfree(granules);
  return bytes;
}

static gs_span span_of(const gs_mapping *mapping) {
  return (gs_span){mapping->begin, mapping->end};
}

static uint64_t unbacked_bytes(int device, const gs_span *granules) {
  uint64_t bytes = bytes_within(granules, (gs_span){0, UINT64_MAX});
  GS_EACH (mapping, gs_window_mappings(device))
    bytes -= bytes_within(granules, span_of(mapping));
  return bytes;
}

static bool has_only_copy(int device, gs_span span) {
  bool has_one = false;
  for (gs_range range; !has_one && gs_next_range(&span, &range);) {
    gs_map set = gs_range_set(range);
    has_one = gs_map_has(range.buffer->holders, set, gs_holders_if_only, device);
    gs_map_free(&set);
  }
  return has_one;
}

/// No byte of the span may have its only copy there.
static void drop(int device, gs_span span) {
  gs_range range;
  for (gs_span rest = span; gs_next_range(&rest, &range);) {
    gs_map set = gs_range_set(range);
    gs_map_update(&range.buffer->holders, set, gs_holders_drop, device);
    range.buffer->losses++;
    gs_map_free(&set);
  }
  // A kernel may read a margin, which its hazards leave out.
  gs_span near = {span.begin - GS_MARGIN - 1, span.end + GS_MARGIN + 1};
  for (gs_span rest = near; gs_next_range(&rest, &range);) {
    gs_span own = range.buffer->span;
    bool is_margin = own.begin > span.begin || own.end < span.end;
    gs_hazards_finish(gs_hazards_of(range.buffer, device), (is_margin ? near : span).begin,
                      (is_margin ? near : span).end);
  }
  if (span.begin < gs_devices.at[0].window + gs_window_reserved_bytes())
    gs_scratch_finish(device);
  gs_window_release(device, span.begin, span.end, NULL);
  gs_buffers_note_eviction();
}

/// Which mappings may go.
typedef struct choice {
  const gs_span *kept;
  bool is_on_host, may_spill;
} choice;

/// The one that was used longest ago, among those that need no spilling if there are any.
static bool find_victim(int device, choice which, gs_span *victim) {
  const gs_mapping *oldest[2] = {NULL, NULL};
  GS_EACH (mapping, gs_window_mappings(device)) {
    if (mapping->is_on_host != which.is_on_host || bytes_within(which.kept, span_of(mapping)) > 0 ||
        (oldest[false] && oldest[false]->last_use < mapping->last_use))
      continue;
    bool must_spill = has_only_copy(device, span_of(mapping));
    if (!oldest[must_spill] || mapping->last_use < oldest[must_spill]->last_use)
      oldest[must_spill] = mapping;
  }
  const gs_mapping *best = oldest[false] ? oldest[false] : which.may_spill ? oldest[true] : NULL;
  if (best)
    *victim = span_of(best);
  return best;
}

/// The store keeps bytes that are stale, or that a device holds too, until the host is short.
static void make_room_on_host(uint64_t bytes) {
  gs_span victim;
  while (gs_has_store() && gs_window_bytes_on_host() + bytes > gs_capacity.host &&
         find_victim(GS_STORE_DEVICE, (choice){.is_on_host = true}, &victim))
    drop(GS_STORE_DEVICE, victim);
}

void gs_drop_copies_on(int device) {
  gs_span victim;
  while (find_victim(device, (choice){.is_on_host = false}, &victim) ||
         find_victim(device, (choice){.is_on_host = true}, &victim))
    drop(device, victim);
}

void gs_drop_host_copies(void) {
  gs_span victim;
  GS_EACH_DEVICE (device)
    while (find_victim(device, (choice){.is_on_host = true}, &victim))
      drop(device, victim);
  make_room_on_host(gs_capacity.host);
}

CUresult gs_write_back(gs_stream *stream, int device, gs_buffer *buffer, const gs_run *set) {
  gs_map only = gs_map_select(buffer->holders, set, gs_holders_if_only, device);
  CUresult result = CUDA_SUCCESS;
  if (arrlen(only) > 0 && !gs_has_store()) {
    result = CUDA_ERROR_OUT_OF_MEMORY;
  } else if (arrlen(only) > 0) {
    make_room_on_host(arrlast(only).end - only->begin + 2 * gs_devices.granule);
    result = gs_memory_fetch(stream, GS_STORE_DEVICE, buffer, only, 0);
  }
  gs_map_free(&only);
  return result;
}

static CUresult write_back_span(gs_stream *stream, int device, gs_span span) {
  for (gs_range range; gs_next_range(&span, &range);) {
    gs_map set = gs_range_set(range);
    CUresult result = gs_write_back(stream, device, range.buffer, set);
    gs_map_free(&set);
    GS_TRY(result);
  }
  return CUDA_SUCCESS;
}

CUresult gs_write_back_unused(gs_stream *stream, int device, uint64_t since) {
  // A spill may back some of the device too, so the mappings are looked up afresh.
  for (ptrdiff_t i = 0; i < arrlen(gs_window_mappings(device)); i++) {
    const gs_mapping *mapping = &gs_window_mappings(device)[i];
    if (mapping->last_use <= since)
      GS_TRY(write_back_span(stream, device, span_of(mapping)));
  }
  return CUDA_SUCCESS;
}

static CUresult evict(gs_stream *stream, int device, gs_span span) {
  // Room for one buffer's bytes can be made at the cost of another's, so it is checked at the end.
  for (int attempt = 0; attempt < 2 && has_only_copy(device, span); attempt++)
    GS_TRY(write_back_span(stream, device, span));
  if (has_only_copy(device, span))
    return CUDA_ERROR_OUT_OF_MEMORY;
  drop(device, span);
  return CUDA_SUCCESS;
}

static CUresult clear_for(gs_stream *stream, int device, const gs_span *granules) {
  uint64_t limit = gs_capacity_when_crowded(device);
  // Host memory stands in only while what is wanted cannot fit.
  bool fits = bytes_within(granules, (gs_span){0, UINT64_MAX}) <= limit;
  gs_span victim;
  while (find_victim(device, (choice){fits ? NULL : granules, true, true}, &victim))
    GS_TRY(evict(stream, device, victim));
  uint64_t missing = unbacked_bytes(device, granules);
  while (missing > 0 && gs_window_bytes_on(device) + missing > limit &&
         find_victim(device, (choice){granules, false, true}, &victim))
    GS_TRY(evict(stream, device, victim));
  return CUDA_SUCCESS;
}

CUresult gs_make_room(gs_stream *stream, int device, const gs_span *wanted) {
  // Work behind a host function may never end while this thread waits for it.
  if (!gs_is_crowded() || !gs_holds_are_over())
    return CUDA_SUCCESS;
  GS_TRY(gs_submit_off_tape(stream));
  gs_span *granules = granules_of(wanted);
  CUresult result = clear_for(stream, device, granules);
  uint64_t needed = gs_window_bytes_on(device) + unbacked_bytes(device, granules);
  if (needed > gs_capacity_when_crowded(device))
    make_room_on_host(needed - gs_capacity_when_crowded(device));
  arrfree(granules);
  // Whether it can be backed after all is for the backing to say.
  return result == CUDA_ERROR_OUT_OF_MEMORY ? CUDA_SUCCESS : result;
}

CUresult gs_make_room_for(gs_stream *stream, int device, const gs_buffer *buffer,
                          const gs_run *set) {
  gs_span *wanted = NULL;
  if (gs_is_crowded())
    GS_EACH (run, set)
      arrput(wanted, ((gs_span){buffer->span.begin + run->begin, buffer->span.begin + run->end}));
  CUresult result = wanted ? gs_make_room(stream, device, wanted) : CUDA_SUCCESS;
  arrfree(wanted);
  return result;
}
