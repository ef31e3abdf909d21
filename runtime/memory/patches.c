#include "runtime/memory/patches.h"

#include "support/array.h"

// Only the two halves of a row that wraps round its period need joining, and they come close.
enum { JOINING_DISTANCE = 8 };

void gs_patches_add(gs_patch **patches, gs_patch patch) {
  gs_box_simplify(&patch.box);
  for (ptrdiff_t i = arrlen(*patches) - 1; i >= GS_MAX(arrlen(*patches) - JOINING_DISTANCE, 0);
       i--) {
    gs_patch *earlier = &(*patches)[i];
    if (earlier->devices != patch.devices || earlier->box.rank != patch.box.rank)
      continue;
    gs_box joined = earlier->box;
    if (gs_box_join(&joined, &patch.box) && gs_box_is_nested(&joined)) {
      earlier->box = joined;
      return;
    }
  }
  arrput(*patches, patch);
}

/// Adds the part of one copy of `inner` that lies in the run.
static void add_clipped(gs_patch **patches, const gs_patch *inner, int64_t start, const gs_run *run,
                        int64_t shift) {
  gs_map set = gs_set_of_box(&inner->box, start - run->begin, run->end - run->begin);
  gs_patch *pieces = gs_map_patches(set, run->begin + shift);
  GS_EACH (piece, pieces)
    gs_patches_add(patches, (gs_patch){piece->box, inner->devices});
  arrfree(pieces);
  gs_map_free(&set);
}

static void add_repeated(gs_patch **patches, const gs_patch *inner, const gs_run *run,
                         int64_t shift) {
  int64_t period = run->period, end = gs_box_end(&inner->box);
  for (int64_t start = run->begin - run->begin % period; start < run->end; start += period) {
    if (start + inner->box.offset < run->begin || start + end > run->end ||
        inner->box.rank == GS_MAX_RANK) {
      add_clipped(patches, inner, start, run, shift);
      continue;
    }
    gs_patch rows = *inner;
    int64_t more = (run->end - start - end) / period;
    rows.box.offset += start + shift;
    gs_box_repeat(&rows.box, (gs_step){period, 1 + more});
    gs_patches_add(patches, rows);
    start += more * period;
  }
}

gs_patch *gs_map_patches(const gs_run *map, int64_t shift) {
  gs_patch *patches = NULL;
  GS_EACH (run, map) {
    if (!run->pattern) {
      gs_box box = {.offset = run->begin + shift, .width = run->end - run->begin};
      gs_patches_add(&patches, (gs_patch){box, run->label.devices});
      continue;
    }
    gs_patch *inners = gs_map_patches(run->pattern, 0);
    GS_EACH (inner, inners)
      add_repeated(&patches, inner, run, shift);
    arrfree(inners);
  }
  return patches;
}

static int64_t bytes_before(const gs_run *map, int64_t limit) {
  int64_t bytes = 0;
  GS_EACH (run, map) {
    int64_t begin = run->begin, end = GS_MIN(run->end, limit), period = run->period;
    if (begin >= limit)
      break;
    bytes += run->pattern ? (end / period - begin / period) * bytes_before(run->pattern, period) +
                                bytes_before(run->pattern, end % period) -
                                bytes_before(run->pattern, begin % period)
                          : end - begin;
  }
  return bytes;
}

int64_t gs_map_bytes(const gs_run *map) {
  return bytes_before(map, INT64_MAX);
}
