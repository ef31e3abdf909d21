#include "runtime/api/verify/compare.h"

#include "support/array.h"
#include "support/volume.h"

#include <float.h>
#include <math.h>
#include <string.h>

// Of the largest sum in the region: terms that cancel leave errors far above their own sum's.
static const double float_tolerance = 1e-3, double_tolerance = 1e-9;

/// Where results may differ: the launch's floating sums, and stores that several parts may make.
static gs_box *loose_boxes(const gs_region *region, const gs_parts_job *job) {
  const gs_module_variable *uses = job->kernel->summary->variables;
  gs_box *boxes = NULL;
  GS_EACH (part, job->split->parts)
    GS_EACH (box, part->boxes)
      if (box->kind == GS_UPDATE && box->combiner.with == GS_FLOAT_ADD)
        arrput(boxes, *box);
  GS_EACH (contest, job->split->contests)
    if (contest->box.combiner.with == GS_STORE)
      arrput(boxes, contest->box);
  GS_EACH (use, uses)
    if (job->kernel->variables[use - uses] == region->variable &&
        (use->combiner.with == GS_STORE || use->combiner.with == GS_FLOAT_ADD))
      arrput(boxes, ((gs_box){.combiner = use->combiner,
                              .offset = (int64_t)region->span.begin + use->begin,
                              .width = use->end - use->begin}));
  GS_EACH (box, boxes)
    while (!gs_box_is_nested(box))
      gs_box_fill_gaps(box);
  return boxes;
}

static gs_combiner combiner_at(const gs_box *boxes, const gs_region *region, size_t offset) {
  GS_EACH (box, boxes) {
    size_t width = box->combiner.width;
    if (gs_box_column(box, (int64_t)(region->span.begin + offset)) >= 0 &&
        offset - offset % width + width <= gs_region_size(region))
      return box->combiner;
  }
  return (gs_combiner){0};
}

double gs_float_at(const gs_region *region, gs_version version, size_t offset, int width) {
  union {
    float narrow;
    double wide;
  } value = {0};
  memcpy(&value, region->bytes[version] + offset - offset % width, width);
  return width == sizeof(float) ? value.narrow : value.wide;
}

static size_t next_difference(const gs_region *region, gs_version version, size_t offset) {
  enum { STRIDE = 256 };
  const unsigned char *own = region->bytes[version], *whole = region->bytes[GS_AFTER_WHOLE];
  size_t size = gs_region_size(region);
  while (offset + STRIDE <= size && memcmp(own + offset, whole + offset, STRIDE) == 0)
    offset += STRIDE;
  while (offset < size && own[offset] == whole[offset])
    offset++;
  return offset;
}

/// Among those that the launch changed, before it or after.
static double largest_sum(const gs_region *region, const gs_box *boxes) {
  double largest = 0;
  for (size_t at = 0; (at = next_difference(region, GS_BEFORE, at)) < gs_region_size(region);
       at++) {
    gs_combiner combiner = combiner_at(boxes, region, at);
    if (combiner.with != GS_FLOAT_ADD)
      continue;
    double before = fabs(gs_float_at(region, GS_BEFORE, at, combiner.width));
    double after = fabs(gs_float_at(region, GS_AFTER_WHOLE, at, combiner.width));
    if (isfinite(before + after))
      largest = GS_MAX(largest, GS_MAX(before, after));
  }
  return largest;
}

/// Relative to the larger of `scale` and the whole launch's sum.
static double error_of(const gs_region *region, gs_version version, size_t offset, int width,
                       double scale) {
  double own = gs_float_at(region, version, offset, width);
  double whole = gs_float_at(region, GS_AFTER_WHOLE, offset, width);
  if (!isfinite(own) || !isfinite(whole))
    return isnan(own) && isnan(whole) ? 0 : INFINITY;
  return own == whole ? 0 : fabs(own - whole) / GS_MAX(scale, fabs(whole));
}

static void compare(gs_difference *found, const gs_region *region, const gs_box *boxes,
                    gs_version version, double threads) {
  double scale = -1;
  for (size_t at = 0; (at = next_difference(region, version, at)) < gs_region_size(region); at++) {
    gs_combiner combiner = combiner_at(boxes, region, at);
    bool is_sum = combiner.with == GS_FLOAT_ADD, is_float = combiner.width == sizeof(float);
    if (is_sum && scale < 0)
      scale = largest_sum(region, boxes);
    double error = is_sum ? error_of(region, version, at, combiner.width, scale) : INFINITY;
    if (error <= (is_float ? float_tolerance : double_tolerance))
      continue;
    if (combiner.with == GS_STORE) {
      found->excuse = "its results differed where several blocks may store";
    } else if (error <= threads * (is_float ? FLT_EPSILON : DBL_EPSILON) / 2) {
      found->excuse = "its floating sums differed, by no more than so many terms may round";
    } else {
      *found = (gs_difference){region, at, combiner.width, found->excuse};
      return;
    }
  }
}

gs_difference gs_first_difference(const gs_region *regions, const gs_parts_job *job,
                                  gs_version version) {
  gs_difference found = {0};
  for (ptrdiff_t i = 0; !found.region && i < arrlen(regions); i++) {
    gs_box *boxes = loose_boxes(&regions[i], job);
    compare(&found, &regions[i], boxes, version, gs_threads(job->call->grid, job->call->block));
    arrfree(boxes);
  }
  return found;
}

static bool meets(const gs_run *set, const gs_run *other) {
  return gs_map_clashes(set, other) || gs_map_has(set, other, gs_keep, 0);
}

static bool needs_what_others_write(const gs_split *split, const gs_area *own) {
  gs_map foreign = gs_map_copy(own->needs);
  bool found = false;
  if (!gs_map_clashes(foreign, own->writes))
    gs_set_remove(&foreign, own->writes);
  GS_EACH (part, split->parts)
    GS_EACH (area, part->footprint.areas)
      found |= area != own && area->buffer == own->buffer && meets(area->writes, foreign);
  gs_map_free(&foreign);
  return found;
}

static bool reads_contested_stores(const gs_split *split, const gs_part *part) {
  GS_EACH (contest, split->contests)
    GS_EACH (box, part->boxes) {
      gs_span reach = part->reaches[box - part->boxes];
      if (box->kind < GS_WRITE && contest->box.combiner.with == GS_STORE &&
          (int64_t)reach.begin < gs_box_end(&contest->box) &&
          contest->box.offset < (int64_t)reach.end)
        return true;
    }
  return false;
}

static bool has_floating_sums(const gs_summary *summary) {
  bool found = false;
  GS_EACH (access, summary->accesses)
    found |= access->kind == GS_UPDATE && access->combiner.with == GS_FLOAT_ADD;
  GS_EACH (use, summary->variables)
    found |= use->combiner.with == GS_FLOAT_ADD;
  return found;
}

const char *gs_order_matters(const gs_parts_job *job) {
  // A floating sum sets that flag too, and has its tolerance.
  if (job->kernel->summary->depends_on_timing && !has_floating_sums(job->kernel->summary))
    return "its results differed, and may depend on the timing of its threads";
  bool races = false;
  GS_EACH (part, job->split->parts) {
    races |= reads_contested_stores(job->split, part);
    GS_EACH (area, part->footprint.areas)
      races |= needs_what_others_write(job->split, area);
  }
  return races ? "its results differed, and a block may read what another writes" : NULL;
}
