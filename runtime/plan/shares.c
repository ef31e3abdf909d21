#include "runtime/plan/shares.h"

#include "runtime/plan/cost.h"
#include "runtime/settings.h"
#include "support/array.h"

#include <math.h>
#include <string.h>

enum { SLABS_A_PART = 8 };

// Equal shares keep the data of different kernels in line, which is worth this much imbalance.
static const double tolerance = 1.12;
// Slabs whose work differs by less than this part count as level.
static const double level = 0.01;
// Of a thread that finds nothing to do.
static const double idle_instructions = 2;

typedef struct line {
  gs_evaluator *evaluator;
  int axis;
  uint32_t length;
  const double *before; ///< The fraction of the work before each bound; NULL for equal shares.
} line;

static double fraction_before(line along, int bound, int count) {
  return along.before ? along.before[bound] : (double)bound / count;
}

/// Leaves at least a block to each part.
static void put_bound(line along, uint32_t *bounds, int bound, int count, double place) {
  place = GS_MIN(place + 0.5, along.length - (count - bound));
  bounds[bound] = GS_MAX((uint32_t)place, bounds[bound - 1] + 1);
}

static double work_in(line along, uint32_t begin, uint32_t end) {
  gs_blocks blocks = gs_evaluator_whole_grid(along.evaluator);
  blocks.first[along.axis] = begin;
  blocks.last[along.axis] = end - 1;
  double threads = 1;
  for (int axis = 0; axis < 3; axis++)
    threads *= (double)along.evaluator->variables[GS_BLOCK_DIM + axis] *
               (blocks.last[axis] - blocks.first[axis] + 1.0);
  return gs_cost_of_blocks(along.evaluator, &blocks) + idle_instructions * threads;
}

static void divide_evenly(line along, uint32_t *bounds, int count) {
  for (int i = 0; i <= count; i++)
    bounds[i] = (uint32_t)((uint64_t)along.length * i / count);
  for (int i = 1; along.before && i < count; i++)
    put_bound(along, bounds, i, count, along.length * along.before[i]);
}

/// The work in some slabs, within each of which it is taken to be even.
typedef struct profile {
  int count;
  uint32_t bounds[SLABS_A_PART * GS_MAX_DEVICES + 1];
  double before[SLABS_A_PART * GS_MAX_DEVICES + 1];
} profile;

static void add_slab(profile *slabs, uint32_t end, double work) {
  slabs->bounds[slabs->count + 1] = end;
  slabs->before[slabs->count + 1] = slabs->before[slabs->count] + work;
  slabs->count++;
}

/// Measures up to `end`, in `count` slabs if there are that many blocks.
static void add_slabs(profile *slabs, line along, uint32_t end, uint32_t count) {
  uint64_t first = slabs->bounds[slabs->count], length = end - first;
  count = GS_MIN(count, length);
  for (uint32_t i = 1; i < count; i++) {
    uint32_t bound = (uint32_t)(first + length * i / count);
    add_slab(slabs, bound, work_in(along, slabs->bounds[slabs->count], bound));
  }
  add_slab(slabs, end, work_in(along, slabs->bounds[slabs->count], end));
}

static void start(profile *slabs) {
  slabs->count = 0;
  slabs->bounds[0] = 0;
  slabs->before[0] = 0;
}

static double density(const profile *slabs, int i) {
  return (slabs->before[i + 1] - slabs->before[i]) / (slabs->bounds[i + 1] - slabs->bounds[i]);
}

static bool is_level_with_next(const profile *slabs, int i) {
  return i >= 0 && i + 1 < slabs->count &&
         fabs(density(slabs, i) - density(slabs, i + 1)) <= level * density(slabs, i);
}

/// Looks closer at the slabs that are unlike both neighbours, where the work slopes or has an edge.
static void refine(profile *fine, const profile *coarse, line along) {
  for (int i = 0; i < coarse->count; i++) {
    if (is_level_with_next(coarse, i - 1) || is_level_with_next(coarse, i))
      add_slab(fine, coarse->bounds[i + 1], coarse->before[i + 1] - coarse->before[i]);
    else
      add_slabs(fine, along, coarse->bounds[i + 1], SLABS_A_PART);
  }
}

/// `*slab` is where to look first, and is left at the slab that was found.
static double work_before(const profile *slabs, uint32_t block, int *slab) {
  while (*slab + 1 < slabs->count && slabs->bounds[*slab + 1] < block)
    ++*slab;
  return slabs->before[*slab] + density(slabs, *slab) * (block - slabs->bounds[*slab]);
}

static double block_after(const profile *slabs, double work) {
  int i = 0;
  while (i + 1 < slabs->count && slabs->before[i + 1] < work)
    i++;
  return slabs->bounds[i] + (slabs->bounds[i + 1] - slabs->bounds[i]) * (work - slabs->before[i]) /
                                (slabs->before[i + 1] - slabs->before[i]);
}

/// Over the fraction that is due to its part.
static double largest_share(line along, const profile *slabs, const uint32_t *bounds, int count) {
  double largest = 0, done = 0;
  for (int i = 1, slab = 0; i <= count; i++) {
    double before = work_before(slabs, bounds[i], &slab);
    double due = fraction_before(along, i, count) - fraction_before(along, i - 1, count);
    largest = GS_MAX(largest, (before - done) / due);
    done = before;
  }
  return largest;
}

static void divide(line along, uint32_t *bounds, int count) {
  profile coarse;
  divide_evenly(along, bounds, count);
  if (count == 1 || (uint32_t)count == along.length)
    return;
  start(&coarse);
  add_slabs(&coarse, along, along.length, count);
  if (largest_share(along, &coarse, bounds, count) <= tolerance * coarse.before[coarse.count])
    return;
  profile slabs = {0};
  refine(&slabs, &coarse, along);
  uint32_t better[GS_MAX_DEVICES + 1] = {0};
  better[count] = along.length;
  for (int part = 1; part < count; part++)
    put_bound(along, better, part, count,
              block_after(&slabs, slabs.before[slabs.count] * fraction_before(along, part, count)));
  if (largest_share(along, &slabs, bounds, count) >
      tolerance * largest_share(along, &slabs, better, count))
    memcpy(bounds, better, (count + 1) * sizeof *bounds);
}

/// `weights` are those of `count` slabs of `each` parts.
static void divide_by_weight(line along, uint32_t *bounds, int count, const double *weights,
                             int each) {
  double before[GS_MAX_DEVICES + 1] = {0}, sum = 0;
  for (int part = 0; part < count * each; part++)
    before[part / each + 1] = sum += weights[part];
  for (int i = 1; i <= count; i++)
    before[i] /= sum;
  along.before = before;
  divide(along, bounds, count);
}

// With weights, each slab of an outer axis has inner bounds of its own.
gs_blocks *gs_shares(gs_evaluator *evaluator, gs_cut cut, const double *weights) {
  uint32_t bounds[3][GS_MAX_DEVICES + 1] = {0};
  gs_blocks *shares = NULL;
  for (int part = 0; part < gs_cut_parts(cut); part++) {
    gs_blocks blocks;
    for (int axis = 0, each = 1; axis < 3; each *= cut.along[axis++]) {
      line along = {evaluator, axis, evaluator->variables[GS_GRID_DIM + axis], NULL};
      int count = cut.along[axis], index = part / each % count;
      if (weights && part % (each * count) == 0)
        divide_by_weight(along, bounds[axis], count, weights + part, each);
      else if (part == 0)
        divide(along, bounds[axis], count);
      blocks.first[axis] = bounds[axis][index];
      blocks.last[axis] = bounds[axis][index + 1] - 1;
    }
    arrput(shares, blocks);
  }
  return shares;
}
