#include "runtime/memory/buffers.h"

#include "runtime/device/window.h"
#include "runtime/memory/seals.h"
#include "support/array.h"

#include <stdlib.h>

// What the driver's own allocator gives.
enum { ALIGNMENT = 512 };
// Round a large buffer: room for its margins, in granules that no other buffer shares.
enum { GRANULES_BEFORE = 2, GRANULES_AFTER = 3 };

static int by_end(const gs_buffer *a, const gs_buffer *b) {
  return (a->span.end > b->span.end) - (a->span.end < b->span.end);
}

static RB_HEAD(buffer_tree, gs_buffer) buffers;
RB_GENERATE_INTERNAL(buffer_tree, gs_buffer, node, by_end, __attribute__((unused)) static)

static gs_span *vacant;
static uint64_t used_bytes, version;

uint64_t gs_buffers_version(void) {
  return version;
}

gs_span gs_whole_window(void) {
  return (gs_span){gs_devices.at[0].window, gs_devices.at[0].window + gs_devices.window_size};
}

// A launch that cannot be split needs everything on the primary, so that is the limit.
uint64_t gs_buffers_free_bytes(void) {
  return gs_devices.free_bytes - used_bytes;
}

/// Gaps keep `a - n` and `a + n` from being the start of another buffer.
static bool place(gs_buffer *buffer, size_t size) {
  uint64_t unit = size < gs_devices.granule ? ALIGNMENT : gs_devices.granule;
  uint64_t gap = unit == ALIGNMENT ? ALIGNMENT : GRANULES_BEFORE * unit;
  uint64_t padded = GS_ROUND_UP(size, unit) + (unit == ALIGNMENT ? 0 : GRANULES_AFTER * unit);
  for (ptrdiff_t i = 0; i < arrlen(vacant); i++) {
    uint64_t begin = GS_ROUND_UP(vacant[i].begin, unit) + gap;
    if (begin + padded > vacant[i].end)
      continue;
    buffer->span = (gs_span){begin, begin + size};
    buffer->reserved = (gs_span){vacant[i].begin, begin + padded};
    vacant[i].begin = buffer->reserved.end;
    if (vacant[i].begin == vacant[i].end)
      arrdel(vacant, i);
    return true;
  }
  return false;
}

CUresult gs_buffer_new(size_t size, CUdeviceptr *address) {
  if (!vacant) {
    gs_span window = gs_whole_window();
    window.begin += gs_window_reserved_bytes();
    arrput(vacant, window);
  }
  gs_buffer *buffer = GS_NEW(gs_buffer, 1);
  if (size > gs_buffers_free_bytes() || !place(buffer, size)) {
    free(buffer);
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  gs_range_reset((gs_range){buffer, buffer->span});
  buffer->hazards = GS_NEW(gs_hazards, gs_devices.count);
  RB_INSERT(buffer_tree, &buffers, buffer);
  used_bytes += size;
  version++;
  *address = buffer->span.begin;
  return CUDA_SUCCESS;
}

static bool holds_a_buffer(CUdeviceptr begin, CUdeviceptr end) {
  gs_range range;
  return gs_next_range(&(gs_span){begin - GS_MARGIN, end + GS_MARGIN}, &range);
}

void gs_buffer_free(gs_buffer *buffer) {
  RB_REMOVE(buffer_tree, &buffers, buffer);
  version++;
  GS_EACH_DEVICE (device) {
    gs_hazards_free(&buffer->hazards[device]);
  }
  GS_EACH_DEVICE (device) {
    gs_window_release(device, buffer->span.begin - GS_MARGIN, buffer->span.end + GS_MARGIN,
                      holds_a_buffer);
  }
  arrput(vacant, buffer->reserved);
  gs_spans_normalise(vacant);
  used_bytes -= buffer->span.end - buffer->span.begin;
  gs_map_free(&buffer->holders);
  arrfree(buffer->seals);
  free(buffer->hazards);
  free(buffer);
}

void gs_buffers_close(void) {
  while (!RB_EMPTY(&buffers))
    gs_buffer_free(RB_MIN(buffer_tree, &buffers));
  arrfree(vacant);
}

static gs_buffer *first_ending_from(CUdeviceptr address) {
  return RB_NFIND(buffer_tree, &buffers, &(gs_buffer){.span.end = address});
}

gs_buffer *gs_buffer_at(CUdeviceptr address) {
  gs_buffer *buffer = first_ending_from(address);
  return buffer && buffer->span.begin <= address ? buffer : NULL;
}

bool gs_next_range(gs_span *rest, gs_range *range) {
  gs_buffer *buffer = rest->begin < rest->end ? first_ending_from(rest->begin + 1) : NULL;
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
  GS_EACH_DEVICE (device) {
    gs_map stripe = gs_stripe(all->begin, all->end, device, gs_devices.open_count);
    gs_map_update(&range.buffer->holders, stripe, gs_holders_reset, device);
    gs_map_free(&stripe);
  }
  gs_map_free(&all);
}
