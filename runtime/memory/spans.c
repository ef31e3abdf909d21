#include "runtime/memory/spans.h"

#include "support/array.h"

#include <stdlib.h>

static int by_begin(const void *left, const void *right) {
  uint64_t a = ((const gs_span *)left)->begin, b = ((const gs_span *)right)->begin;
  return (a > b) - (a < b);
}

/// Widens `*span` to hold `other`, if they touch.
static bool merge(gs_span *span, gs_span other) {
  if (other.begin > span->end || span->begin > other.end)
    return false;
  *span = (gs_span){GS_MIN(span->begin, other.begin), GS_MAX(span->end, other.end)};
  return true;
}

void gs_spans_add(gs_span **spans, gs_span span) {
  if (span.begin < span.end && (arrlen(*spans) == 0 || !merge(&arrlast(*spans), span)))
    arrput(*spans, span);
}

void gs_spans_normalise(gs_span *spans) {
  if (!spans)
    return;
  qsort(spans, arrlenu(spans), sizeof *spans, by_begin);
  size_t kept = 0;
  GS_EACH (span, spans)
    if (span->begin < span->end && (kept == 0 || !merge(&spans[kept - 1], *span)))
      spans[kept++] = *span;
  stbds_header(spans)->length = kept;
}
