#include "runtime/memory/coherence.h"

#include "runtime/device/window.h"
#include "runtime/submit/commands.h"
#include "support/array.h"

void gs_footprint_free(gs_footprint *footprint) {
  arrfree(footprint->needs);
  arrfree(footprint->writes);
}

uint64_t gs_memory_stale_bytes(int device, const gs_footprint *footprint) {
  uint64_t bytes = 0;
  gs_range range;
  gs_segment segment;
  GS_EACH (span, footprint->needs)
    for (gs_span rest = *span; gs_next_range(&rest, &range);)
      while (gs_next_segment(&range, &segment))
        if (gs_segment_is_stale_on(&segment, device))
          bytes += segment.span.end - segment.span.begin;
  return bytes;
}

/// Takes the stale segments after `first` that have its source, so that they move in one copy.
static gs_span extend_transfer(gs_range *rest, const gs_segment *first, int device) {
  gs_span span = first->span;
  gs_segment next;
  for (gs_range ahead = *rest; gs_next_segment(&ahead, &next) && next.writer == first->writer &&
                               gs_segment_is_stale_on(&next, device);)
    span.end = rest->span.begin = next.span.end;
  return span;
}

static CUresult fetch(gs_stream *stream, int device, gs_range range) {
  gs_segment segment;
  for (gs_range rest = range; gs_next_segment(&rest, &segment);) {
    if (!gs_segment_is_stale_on(&segment, device))
      continue;
    gs_span span = extend_transfer(&rest, &segment, device);
    GS_TRY(gs_submit_transfer(stream, device, gs_use_of(range.buffer, span, device, true),
                              segment.writer,
                              gs_use_of(range.buffer, span, segment.writer, false)));
  }
  gs_holders_read(&range.buffer->holders, range.span, device);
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
  GS_TRY(back_range(0, (gs_range){buffer, buffer->span}, buffer->span));
  gs_holders_write(&buffer->holders, buffer->span, 0);
  return CUDA_SUCCESS;
}

CUresult gs_memory_gather(void) {
  gs_stream *stream = NULL;
  gs_range range;
  GS_TRY(gs_stream_find(CU_STREAM_LEGACY, &stream));
  for (gs_span rest = gs_whole_window(); gs_next_range(&rest, &range);) {
    GS_TRY(back_range(0, range, range.span));
    GS_TRY(fetch(stream, 0, range));
    GS_TRY(gs_memory_claim(range.buffer));
  }
  return CUDA_SUCCESS;
}

CUresult gs_memory_prepare(gs_stream *stream, int device, const gs_footprint *footprint) {
  GS_TRY(back(device, footprint->writes));
  GS_TRY(back(device, footprint->needs));
  gs_range range;
  GS_EACH (span, footprint->needs)
    for (gs_span rest = *span; gs_next_range(&rest, &range);)
      GS_TRY(fetch(stream, device, range));
  return CUDA_SUCCESS;
}

static void add_uses(gs_use **uses, const gs_span *spans, int device, bool writes) {
  gs_range range;
  GS_EACH (span, spans)
    for (gs_span rest = *span; gs_next_range(&rest, &range);)
      arrput(*uses, gs_use_of(range.buffer, range.span, device, writes));
}

CUresult gs_memory_begin(gs_command *command, gs_stream *stream, int device,
                         const gs_footprint *footprint) {
  *command = (gs_command){.footprint = footprint};
  add_uses(&command->uses, footprint->needs, device, false);
  add_uses(&command->uses, footprint->writes, device, true);
  CUresult result =
      gs_submit_begin(stream, device, command->uses, arrlenu(command->uses), &command->lane);
  if (result != CUDA_SUCCESS)
    arrfree(command->uses);
  return result;
}

void gs_memory_end(gs_command *command, bool queued) {
  gs_range range;
  if (queued) {
    gs_submit_end(command->lane, command->uses, arrlenu(command->uses));
    GS_EACH (span, command->footprint->writes)
      for (gs_span rest = *span; gs_next_range(&rest, &range);)
        gs_holders_write(&range.buffer->holders, range.span, command->lane->queue.device);
  }
  arrfree(command->uses);
}
