#include "runtime/plan/shares.h"

#include "runtime/settings.h"
#include "support/array.h"

#include <string.h>

enum { SLABS_A_PART = 8 };

// Equal shares keep the data of different kernels in line, which is worth this much imbalance.
static const double tolerance = 1.12;
// Of a thread that finds nothing to do.
static const double idle_instructions = 2;

typedef struct line {
  gs_evaluator *evaluator;
  int axis;
  uint32_t length;
} line;

static double work_in(line along, uint32_t begin, uint32_t end) {
  gs_blocks blocks = gs_evaluator_whole_grid(along.evaluator);
  blocks.first[along.axis] = begin;
  blocks.last[along.axis] = end - 1;
  double threads = 1;
  for (int axis = 0; axis < 3; axis++)
    threads *= (double)along.evaluator->variables[GS_BLOCK_DIM + axis] *
               (blocks.last[axis] - blocks.first[axis] + 1.0);
  return gs_evaluator_instructions(along.evaluator, &blocks) + idle_instructions * threads;
}

static void divide_evenly(line along, uint32_t *bounds, int count) {
  for (int i = 0; i <= count; i++)
    bounds[i] = (uint32_t)((uint64_t)along.length * i / count);
}

/// Fills in `work`, and returns its total.
static double measure(line along, const uint32_t *bounds, int count, double *work) {
  double total = 0;
  for (int i = 0; i < count; i++)
    total += work[i] = work_in(along, bounds[i], bounds[i + 1]);
  return total;
}

static double largest_of(const double *work, int count) {
  double largest = 0;
  for (int i = 0; i < count; i++)
    largest = GS_MAX(largest, work[i]);
  return largest;
}

/// Takes the work to be even within each of some thin slabs.
static void divide_by_work(line along, uint32_t *bounds, int count) {
  uint32_t slabs[SLABS_A_PART * GS_MAX_DEVICES + 1];
  double work[SLABS_A_PART * GS_MAX_DEVICES] = {0}, before = 0;
  int slab_count = (int)GS_MIN(along.length, (uint32_t)SLABS_A_PART * count);
  divide_evenly(along, slabs, slab_count);
  double total = measure(along, slabs, slab_count, work);
  divide_evenly(along, bounds, count);
  for (int part = 1, slab = 0; part < count; part++) {
    double wanted = total * part / count;
    while (slab < slab_count - 1 && before + work[slab] < wanted)
      before += work[slab++];
    double place = slabs[slab] + (slabs[slab + 1] - slabs[slab]) * (wanted - before) / work[slab];
    place = GS_MIN(place + 0.5, along.length - (count - part));
    bounds[part] = GS_MAX((uint32_t)place, bounds[part - 1] + 1);
  }
}

static void divide(line along, uint32_t *bounds, int count) {
  double work[GS_MAX_DEVICES];
  divide_evenly(along, bounds, count);
  if (count == 1 || (uint32_t)count == along.length)
    return;
  double total = measure(along, bounds, count, work), largest = largest_of(work, count);
  if (largest <= tolerance * total / count)
    return;
  uint32_t better[GS_MAX_DEVICES + 1];
  divide_by_work(along, better, count);
  measure(along, better, count, work);
  if (largest > tolerance * largest_of(work, count))
    memcpy(bounds, better, (count + 1) * sizeof *bounds);
}

gs_blocks *gs_shares(gs_evaluator *evaluator, gs_cut cut) {
  uint32_t bounds[3][GS_MAX_DEVICES + 1];
  for (int axis = 0; axis < 3; axis++)
    divide((line){evaluator, axis, evaluator->variables[GS_GRID_DIM + axis]}, bounds[axis],
           cut.along[axis]);
  gs_blocks *shares = NULL;
  for (int part = 0; part < gs_cut_parts(cut); part++) {
    gs_blocks blocks;
    for (int axis = 0, rest = part; axis < 3; rest /= cut.along[axis++]) {
      blocks.first[axis] = bounds[axis][rest % cut.along[axis]];
      blocks.last[axis] = bounds[axis][rest % cut.along[axis] + 1] - 1;
    }
    arrput(shares, blocks);
  }
  return shares;
}
