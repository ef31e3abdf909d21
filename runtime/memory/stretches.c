#include "runtime/memory/stretches.h"

#include "support/array.h"

// A gap of two granules holds a whole one. Each stretch costs a copy and a mapping of its own.
enum { WIDE_GRANULES = 2, MOST_STRETCHES = 1024 };

bool gs_has_wide_gaps(const gs_box *box, int step) {
  int64_t gap = box->steps[step].stride - gs_box_extent(box, step);
  return gap >= WIDE_GRANULES * (int64_t)gs_devices.granule && gs_is_crowded();
}

/// How many stretches the box's outermost steps make. `*rank` is that of each.
static int64_t count_stretches(const gs_box *box, int *rank) {
  int64_t count = 1;
  for (*rank = box->rank; *rank > 0 && gs_has_wide_gaps(box, *rank - 1) &&
                          box->steps[*rank - 1].count <= MOST_STRETCHES / count;)
    count *= box->steps[--*rank].count;
  return count;
}

static int64_t start_of_stretch(const gs_box *box, int rank, int64_t index) {
  int64_t start = box->offset;
  for (const gs_step *step = box->steps + rank; step < box->steps + box->rank; step++) {
    start += index % step->count * step->stride;
    index /= step->count;
  }
  return start;
}

void gs_stretches_add(gs_span **spans, const gs_box *box, gs_span limits) {
  int rank = 0;
  for (int64_t i = 0, count = count_stretches(box, &rank); i < count; i++) {
    int64_t start = start_of_stretch(box, rank, i);
    int64_t begin = GS_MAX(start, (int64_t)limits.begin);
    int64_t end = GS_MIN(start + gs_box_extent(box, rank), (int64_t)limits.end);
    if (begin < end)
      gs_spans_add(spans, (gs_span){begin, end});
  }
}

gs_patch *gs_stretches_of(const gs_buffer *buffer, const gs_run *map) {
  gs_patch *patches = gs_map_patches(map, (int64_t)buffer->span.begin), *stretches = NULL;
  if (!patches || !gs_is_crowded())
    return patches;
  GS_EACH (patch, patches) {
    gs_patch each = *patch;
    for (int64_t i = 0, count = count_stretches(&patch->box, &each.box.rank); i < count; i++) {
      each.box.offset = start_of_stretch(&patch->box, each.box.rank, i);
      arrput(stretches, each);
    }
  }
  arrfree(patches);
  return stretches;
}
