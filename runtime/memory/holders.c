#include "runtime/memory/holders.h"

#include "support/array.h"

// Below this, a copy costs its call and not its bytes.
enum { SMALLEST_STRIPE = 4096, STRIPE_ALIGNMENT = 256 };

gs_holders gs_holders_new(gs_span span, int devices) {
  uint64_t share = GS_ROUND_UP((span.end - span.begin + devices - 1) / devices, STRIPE_ALIGNMENT);
  uint64_t stripe = GS_MAX(share, SMALLEST_STRIPE);
  gs_holders holders = NULL;
  for (int device = 0; span.begin < span.end; device++, span.begin += stripe)
    arrput(holders,
           ((gs_segment){{span.begin, GS_MIN(span.begin + stripe, span.end)}, 0, device, device}));
  return holders;
}

/// The segment that holds `address`, or the count if that is the buffer's end.
static ptrdiff_t index_of(gs_holders holders, uint64_t address) {
  return GS_FIRST_WHERE(holders, segment, segment->span.end > address);
}

gs_segment gs_holders_at(gs_holders holders, gs_span span) {
  gs_segment segment = holders[index_of(holders, span.begin)];
  segment.span = (gs_span){span.begin, GS_MIN(span.end, segment.span.end)};
  return segment;
}

/// Makes a segment start at `address`, and returns its index.
static ptrdiff_t cut(gs_holders *holders, uint64_t address) {
  ptrdiff_t index = index_of(*holders, address);
  if (index == arrlen(*holders) || (*holders)[index].span.begin == address)
    return index;
  gs_segment front = (*holders)[index];
  front.span.end = (*holders)[index].span.begin = address;
  arrins(*holders, index, front);
  return index + 1;
}

static void merge(gs_holders holders, ptrdiff_t first, ptrdiff_t last) {
  first = GS_MAX(first, 0);
  last = GS_MIN(last, arrlen(holders) - 1);
  ptrdiff_t kept = first;
  for (ptrdiff_t i = first + 1; i <= last; i++) {
    gs_segment *before = &holders[kept], *next = &holders[i];
    if (before->holders == next->holders && before->writer == next->writer &&
        before->home == next->home)
      before->span.end = next->span.end;
    else
      holders[++kept] = *next;
  }
  if (kept < last)
    arrdeln(holders, kept + 1, last - kept);
}

static void update(gs_holders *holders, gs_span span, int device, bool writes) {
  ptrdiff_t first = cut(holders, span.begin), end = cut(holders, span.end);
  for (gs_segment *segment = *holders + first; segment < *holders + end; segment++) {
    if (writes || !segment->holders)
      segment->writer = device;
    if (writes || segment->holders)
      segment->holders = (writes ? 0 : segment->holders) | (uint64_t)1 << device;
    segment->home = device;
  }
  merge(*holders, first - 1, end);
}

void gs_holders_read(gs_holders *holders, gs_span span, int device) {
  update(holders, span, device, false);
}

void gs_holders_write(gs_holders *holders, gs_span span, int device) {
  update(holders, span, device, true);
}
