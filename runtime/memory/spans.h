// Sets of addresses, as stb_ds arrays of half-open spans.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct gs_span {
  uint64_t begin, end;
} gs_span;

/// Sorts the spans, drops the empty ones and merges those that touch. The rest need this form.
void gs_spans_normalise(gs_span *spans);

/// Appends to `*result` the bytes of `spans` that are not in `removed`.
void gs_spans_subtract(gs_span **result, const gs_span *spans, const gs_span *removed);

bool gs_spans_overlap(const gs_span *first, const gs_span *second);
