#include "runtime/memory/buffers.h"

#include "runtime/device/capacity.h"
#include "runtime/device/window.h"
#include "runtime/memory/directory.h"
#include "runtime/memory/seals.h"
#include "runtime/memory/vacancies.h"
#include "support/array.h"

#include <stdlib.h>

// What the driver's own allocator gives.
enum { ALIGNMENT = 512 };
// Round a large buffer: room for its margins, in granules that no other buffer shares.
enum { GRANULES_BEFORE = 2, GRANULES_AFTER = 3 };

enum { MOST_SPARES = 8, SHARE_OF_A_SPARE = 1024 };

static bool has_vacancies;
static gs_span *spares; ///< Freed, and perhaps still backed. The oldest first.
static uint64_t used_bytes, backing_bytes, version;

uint64_t gs_buffers_version(void) {
  return version;
}

void gs_buffers_note_eviction(void) {
  version++;
}

gs_span gs_whole_window(void) {
  return (gs_span){gs_devices.at[0].window, gs_devices.at[0].window + gs_devices.window_size};
}

uint64_t gs_buffers_bytes(void) {
  return used_bytes;
}

bool gs_buffers_have_room(size_t more) {
  return more <= gs_capacity_for_allocations() - used_bytes;
}

/// With its margins or its gap.
static uint64_t backing_of(size_t size) {
  return size < gs_devices.granule ? GS_ROUND_UP(size, ALIGNMENT) + ALIGNMENT
                                   : GS_ROUND_UP(size, gs_devices.granule) + 2 * gs_devices.granule;
}

uint64_t gs_buffers_backing_bytes(void) {
  // Small buffers have margins too, if only as a whole.
  return backing_bytes + 2 * gs_devices.granule;
}

bool gs_buffers_would_crowd(size_t more) {
  uint64_t bytes = gs_buffers_backing_bytes() + (more ? backing_of(more) : 0);
  return gs_devices.at[0].window && (bytes > gs_capacity.of[0] || gs_window_bytes_on_host() > 0);
}

/// Gaps keep `a - n` and `a + n` from being the start of another buffer.
static bool place(gs_buffer *buffer, size_t size) {
  uint64_t unit = size < gs_devices.granule ? ALIGNMENT : gs_devices.granule;
  uint64_t gap = unit == ALIGNMENT ? ALIGNMENT : GRANULES_BEFORE * unit;
  uint64_t padded = GS_ROUND_UP(size, unit) + (unit == ALIGNMENT ? 0 : GRANULES_AFTER * unit);
  gs_span vacancy;
  if (!gs_vacancy_take(unit - ALIGNMENT + gap + padded, &vacancy))
    return false;
  uint64_t begin = GS_ROUND_UP(vacancy.begin, unit) + gap;
  buffer->span = (gs_span){begin, begin + size};
  // What is too short for any buffer goes with this one.
  bool is_last = vacancy.end - (begin + padded) < (uint64_t)2 * ALIGNMENT;
  buffer->reserved = (gs_span){vacancy.begin, is_last ? vacancy.end : begin + padded};
  gs_vacancy_add((gs_span){buffer->reserved.end, vacancy.end});
  return true;
}

CUresult gs_buffer_new(size_t size, CUdeviceptr *address) {
  gs_span window = gs_whole_window();
  if (!has_vacancies)
    gs_vacancy_add((gs_span){window.begin + gs_window_reserved_bytes(), window.end});
  has_vacancies = true;
  gs_buffer *buffer = gs_zeroed(1, sizeof *buffer + (gs_devices.count + 1) * sizeof(gs_hazards));
  if (!gs_buffers_have_room(size) || !place(buffer, size)) {
    free(buffer);
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  gs_range_reset((gs_range){buffer, buffer->span});
  gs_directory_add(buffer->span.end, buffer);
  used_bytes += size;
  backing_bytes += backing_of(size);
  version++;
  *address = buffer->span.begin;
  return CUDA_SUCCESS;
}

static bool holds_a_buffer(CUdeviceptr begin, CUdeviceptr end) {
  gs_range range;
  return gs_next_range(&(gs_span){begin - GS_MARGIN, end + GS_MARGIN}, &range);
}

static bool holds_a_buffer_or_spare(CUdeviceptr begin, CUdeviceptr end) {
  GS_EACH (spare, spares)
    if (spare->begin < end + GS_MARGIN && begin - GS_MARGIN < spare->end)
      return true;
  return holds_a_buffer(begin, end);
}

static void release(gs_span span, bool (*is_used)(CUdeviceptr begin, CUdeviceptr end)) {
  span = (gs_span){span.begin - GS_MARGIN, span.end + GS_MARGIN};
  gs_window_release(GS_STORE_DEVICE, span.begin, span.end, is_used);
  GS_EACH_DEVICE (device)
    gs_window_release(device, span.begin, span.end, is_used);
}

/// The next buffer of that size gets the same place, and mapping costs more than many a kernel.
static void release_in_time(gs_span span) {
  bool waits = span.end - span.begin <= gs_capacity.of[0] / SHARE_OF_A_SPARE && !gs_is_crowded();
  if (!waits) {
    release(span, holds_a_buffer);
    return;
  }
  arrput(spares, span);
  if (arrlen(spares) > MOST_SPARES) {
    gs_span oldest = spares[0];
    arrdel(spares, 0);
    release(oldest, holds_a_buffer_or_spare);
  }
}

void gs_buffer_free(gs_buffer *buffer) {
  gs_span neighbours = gs_directory_remove(buffer->span.end);
  // Then the granules that it and its margins touch stay in use.
  bool is_among_others = neighbours.end - neighbours.begin < (uint64_t)GS_MARGIN;
  version++;
  gs_hazards_free(gs_hazards_of(buffer, GS_STORE_DEVICE));
  GS_EACH_DEVICE (device)
    gs_hazards_free(gs_hazards_of(buffer, device));
  if (!is_among_others)
    release_in_time(buffer->span);
  gs_vacancy_add(buffer->reserved);
  backing_bytes -= backing_of(buffer->span.end - buffer->span.begin);
  used_bytes -= buffer->span.end - buffer->span.begin;
  gs_map_free(&buffer->holders);
  arrfree(buffer->seals);
  free(buffer);
}

void gs_buffers_close(void) {
  for (gs_buffer *first; (first = gs_directory_find(0));)
    gs_buffer_free(first);
  gs_vacancy_take(1, &(gs_span){0});
  has_vacancies = false;
  arrfree(spares);
}

gs_buffer *gs_buffer_at(CUdeviceptr address) {
  gs_buffer *buffer = gs_directory_find(address);
  return buffer && buffer->span.begin <= address ? buffer : NULL;
}

bool gs_next_range(gs_span *rest, gs_range *range) {
  gs_buffer *buffer = rest->begin < rest->end ? gs_directory_find(rest->begin + 1) : NULL;
  if (!buffer || buffer->span.begin >= rest->end)
    return false;
  *range = (gs_range){
      buffer, {GS_MAX(rest->begin, buffer->span.begin), GS_MIN(rest->end, buffer->span.end)}};
  rest->begin = range->span.end;
  return true;
}

gs_map gs_range_set(gs_range range) {
  uint64_t start = range.buffer->span.begin;
  return gs_set_of_range((int64_t)(range.span.begin - start), (int64_t)(range.span.end - start));
}

gs_map gs_box_set(const gs_buffer *buffer, const gs_box *box) {
  return gs_set_of_box(box, -(int64_t)buffer->span.begin, INT64_MAX);
}

void gs_range_reset(gs_range range) {
  gs_map all = gs_range_set(range);
  range.buffer->losses++;
  for (int member = 0, count = gs_crew_open_count(); member < count; member++) {
    gs_map stripe = gs_stripe(all->begin, all->end, member, count);
    gs_map_update(&range.buffer->holders, stripe, gs_holders_reset, gs_crew.at[member]);
    gs_map_free(&stripe);
  }
  gs_map_free(&all);
}
