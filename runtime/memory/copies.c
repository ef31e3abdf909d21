#include "runtime/memory/copies.h"

#include "runtime/device/window.h"
#include "runtime/submit/commands.h"
#include "support/array.h"

typedef struct piece {
  gs_span span;
  int device;
} piece;

/// Takes the next run of bytes that have one home, or one writer. Runs are whole `unit`s.
static bool next_piece(gs_range *rest, bool by_home, int unit, piece *taken) {
  gs_segment segment;
  gs_range ahead = *rest;
  if (!gs_next_segment(&ahead, &segment))
    return false;
  *taken = (piece){segment.span, by_home ? segment.home : segment.writer};
  while (gs_next_segment(&ahead, &segment) &&
         (by_home ? segment.home : segment.writer) == taken->device)
    taken->span.end = segment.span.end;
  rest->span.begin = taken->span.end = GS_ROUND_UP(taken->span.end, unit);
  return true;
}

static CUresult back(piece where) {
  return gs_window_back(where.device, where.span.begin, where.span.end);
}

static gs_use use_of(gs_buffer *buffer, piece where, bool writes) {
  return gs_use_of(buffer, where.span, where.device, writes);
}

CUresult gs_memory_upload(gs_stream *stream, gs_range target, const char *source) {
  piece to;
  for (gs_range rest = target; next_piece(&rest, true, 1, &to);) {
    GS_TRY(back(to));
    GS_TRY(gs_submit_upload(stream, to.device, use_of(target.buffer, to, true),
                            source + (to.span.begin - target.span.begin)));
    gs_holders_write(&target.buffer->holders, to.span, to.device);
  }
  return CUDA_SUCCESS;
}

CUresult gs_memory_download(gs_stream *stream, char *target, gs_range source) {
  piece from;
  for (gs_range rest = source; next_piece(&rest, false, 1, &from);) {
    // Bytes that were never written have no backing yet.
    GS_TRY(back(from));
    GS_TRY(gs_submit_download(stream, from.device, target + (from.span.begin - source.span.begin),
                              use_of(source.buffer, from, false)));
  }
  return CUDA_SUCCESS;
}

// No byte changes device: the target takes the layout of the source.
CUresult gs_memory_copy(gs_stream *stream, gs_range target, gs_range source) {
  uint64_t distance = target.span.begin - source.span.begin;
  piece from;
  for (gs_range rest = source; next_piece(&rest, false, 1, &from);) {
    piece to = {{from.span.begin + distance, from.span.end + distance}, from.device};
    GS_TRY(back(from));
    GS_TRY(back(to));
    GS_TRY(gs_submit_copy(stream, to.device, use_of(target.buffer, to, true),
                          use_of(source.buffer, from, false)));
    gs_holders_write(&target.buffer->holders, to.span, to.device);
  }
  return CUDA_SUCCESS;
}

CUresult gs_memory_fill(gs_stream *stream, gs_range target, unsigned value, int element_size) {
  piece to;
  for (gs_range rest = target; next_piece(&rest, true, element_size, &to);) {
    GS_TRY(back(to));
    GS_TRY(gs_submit_fill(stream, to.device, use_of(target.buffer, to, true), value, element_size));
    gs_holders_write(&target.buffer->holders, to.span, to.device);
  }
  return CUDA_SUCCESS;
}
