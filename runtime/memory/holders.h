// Which devices hold the current value of each byte of one buffer.
#pragma once

#include "runtime/memory/spans.h"

typedef struct gs_segment {
  gs_span span;
  uint64_t holders; ///< A bit a device. None for bytes that were never written.
  int writer;       ///< A holder, and the first to have the bytes: the best source.
  int home;         ///< The device that used them last, where an upload should put them.
} gs_segment;

/// An stb_ds array of segments that tile the buffer in order. No two neighbours are alike.
typedef gs_segment *gs_holders;

/// Spreads the homes of a new buffer evenly over `devices`.
gs_holders gs_holders_new(gs_span span, int devices);

/// The segment at span.begin, cut to `span`.
gs_segment gs_holders_at(gs_holders holders, gs_span span);

/// `device` has copied the bytes that it lacked.
void gs_holders_read(gs_holders *holders, gs_span span, int device);

/// `device` alone holds the bytes.
void gs_holders_write(gs_holders *holders, gs_span span, int device);

static inline bool gs_segment_is_stale_on(const gs_segment *segment, int device) {
  return segment->holders && !(segment->holders >> device & 1);
}
