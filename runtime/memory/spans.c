#include "runtime/memory/spans.h"

#include "support/array.h"

#include <stdlib.h>

static int by_begin(const void *left, const void *right) {
  uint64_t a = ((const gs_span *)left)->begin, b = ((const gs_span *)right)->begin;
  return (a > b) - (a < b);
}

void gs_spans_normalise(gs_span *spans) {
  if (!spans)
    return;
  qsort(spans, arrlenu(spans), sizeof *spans, by_begin);
  size_t kept = 0;
  GS_EACH (span, spans) {
    if (kept > 0 && span->begin <= spans[kept - 1].end)
      spans[kept - 1].end = GS_MAX(spans[kept - 1].end, span->end);
    else if (span->begin < span->end)
      spans[kept++] = *span;
  }
  stbds_header(spans)->length = kept;
}
