#include "runtime/memory/vacancies.h"

#include "support/array.h"

#include <bsd/sys/tree.h>
#include <stdlib.h>

typedef struct vacancy {
  gs_span span;
  RB_ENTRY(vacancy) in_places, in_sizes;
} vacancy;

static int compare(uint64_t a, uint64_t b) {
  return (a > b) - (a < b);
}

static int by_place(const vacancy *a, const vacancy *b) {
  return compare(a->span.end, b->span.end);
}

static int by_size(const vacancy *a, const vacancy *b) {
  int order = compare(a->span.end - a->span.begin, b->span.end - b->span.begin);
  return order ? order : by_place(a, b);
}

static RB_HEAD(place_tree, vacancy) places;
static RB_HEAD(size_tree, vacancy) sizes;
RB_GENERATE_INTERNAL(place_tree, vacancy, in_places, by_place, __attribute__((unused)) static)
RB_GENERATE_INTERNAL(size_tree, vacancy, in_sizes, by_size, __attribute__((unused)) static)

static gs_span take(vacancy *entry) {
  gs_span span = entry->span;
  RB_REMOVE(place_tree, &places, entry);
  RB_REMOVE(size_tree, &sizes, entry);
  free(entry);
  return span;
}

static vacancy *first_ending_from(uint64_t address) {
  return RB_NFIND(place_tree, &places, &(vacancy){.span.end = address});
}

void gs_vacancy_add(gs_span span) {
  if (span.begin == span.end)
    return;
  vacancy *before = first_ending_from(span.begin);
  if (before && before->span.end == span.begin)
    span.begin = take(before).begin;
  vacancy *after = first_ending_from(span.end);
  if (after && after->span.begin == span.end)
    span.end = take(after).end;
  vacancy *entry = GS_NEW(vacancy, 1);
  entry->span = span;
  RB_INSERT(place_tree, &places, entry);
  RB_INSERT(size_tree, &sizes, entry);
}

bool gs_vacancy_take(uint64_t size, gs_span *span) {
  vacancy *entry = RB_NFIND(size_tree, &sizes, &(vacancy){.span.end = size});
  if (entry)
    *span = take(entry);
  return entry;
}
