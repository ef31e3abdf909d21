// Sets of addresses, as stb_ds arrays of half-open spans.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct gs_span {
  uint64_t begin, end;
} gs_span;

/// Appends the span, or merges it with the last one if they touch.
void gs_spans_add(gs_span **spans, gs_span span);

/// Sorts the spans, drops the empty ones and merges those that touch.
void gs_spans_normalise(gs_span *spans);
