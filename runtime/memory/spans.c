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

void gs_spans_subtract(gs_span **result, const gs_span *spans, const gs_span *removed) {
  GS_EACH (span, spans) {
    uint64_t at = span->begin;
    GS_EACH (hole, removed) {
      if (hole->end <= at || hole->begin >= span->end)
        continue;
      if (hole->begin > at)
        arrput(*result, ((gs_span){at, hole->begin}));
      at = hole->end;
    }
    if (at < span->end)
      arrput(*result, ((gs_span){at, span->end}));
  }
}

bool gs_spans_overlap(const gs_span *first, const gs_span *second) {
  for (ptrdiff_t a = 0, b = 0; a < arrlen(first) && b < arrlen(second);) {
    if (first[a].end <= second[b].begin)
      a++;
    else if (second[b].end <= first[a].begin)
      b++;
    else
      return true;
  }
  return false;
}
