#include "runtime/plan/tactics.h"

#include "runtime/device/devices.h"
#include "runtime/plan/cost.h"
#include "support/array.h"

#include <stdlib.h>

static const int depths[] = {1, 4, 8, 16};
enum { DEPTHS = GS_COUNT(depths) };

// In a graph: a kernel's start, an exchange between neighbours, and a fork and join of all devices.
static const double start_seconds = 2e-6, exchange_seconds = 8e-6, fork_seconds = 12e-6;
// Planning a tactic, and for each part of a batch, its first run and its place in a graph.
static const double setup_seconds = 2e-3, setup_seconds_a_part = 30e-6;
// Time beyond this many times the estimate is taken to be the host's, which no split shortens.
static const double worst_underestimate = 4;
static const double smallest_gain = 0.02;

static double whole_seconds(const gs_loop_facts *facts) {
  return facts->whole > 0 ? facts->whole : facts->estimate;
}

static int depth_index(gs_tactic tactic) {
  int index = 0;
  while (index + 1 < DEPTHS && depths[index] < tactic.halo_depth)
    index++;
  return index;
}

static double gain_of_splitting(const gs_loop_facts *facts, int depth) {
  double kernels = GS_MIN(facts->seconds, worst_underestimate * facts->estimate);
  return kernels - kernels / gs_crew.count - start_seconds - exchange_seconds / depth -
         fork_seconds / facts->batch_size;
}

static void consider(gs_trial *first, const gs_loop_facts *facts, int devices, int index,
                     double gain) {
  uint64_t bit = gs_tactic_bit((gs_tactic){devices, depths[index]});
  if (facts->tried & bit || gain < smallest_gain * facts->seconds)
    return;
  double cost = setup_seconds + setup_seconds_a_part * facts->batch_size * devices;
  // It may have to move back, and may be slow while it lasts.
  if (devices != facts->devices)
    cost += gs_cost_of_moving(2 * facts->bytes, devices) +
            facts->trial_size * facts->seconds * facts->devices / (2.0 * devices);
  double due_after = cost * facts->seconds / gain;
  if (!first->bit || due_after < first->due_after)
    *first = (gs_trial){{devices, depths[index]}, bit, due_after};
}

/// A loop that is split climbs to a neighbouring tactic. Each gain is the most that it could bring.
static void consider_neighbours(gs_trial *first, const gs_loop_facts *facts, int deepest) {
  int now = depth_index(facts->best), devices = facts->devices;
  double share = whole_seconds(facts) / devices, overhead = facts->seconds - share;
  for (int index = 0; index < DEPTHS; index++)
    if (index <= deepest && abs(index - now) == 1)
      consider(first, facts, devices, index,
               GS_MIN(facts->seconds / 3, exchange_seconds / GS_MIN(depths[index], depths[now])));
  if (devices < gs_crew.count || (!facts->best.devices && !facts->is_settled))
    consider(first, facts, gs_crew.count, now,
             GS_MIN(facts->seconds / 2, facts->seconds - whole_seconds(facts) / gs_crew.count));
  // Half the devices double each one's work, and halve the cost of keeping them in step.
  if (devices >= 4)
    consider(first, facts, devices / 2, now, overhead / 2 - share);
  consider(first, facts, 1, 0, facts->seconds - whole_seconds(facts));
}

gs_trial gs_next_trial(const gs_loop_facts *facts) {
  gs_trial first = {0};
  int deepest = facts->may_deepen ? depth_index((gs_tactic){0, (int)facts->batch_size / 2}) : 0;
  int index = GS_MIN(1, deepest);
  if (facts->devices > 1)
    consider_neighbours(&first, facts, deepest);
  else
    consider(&first, facts, gs_crew.count, index, gain_of_splitting(facts, depths[index]));
  return first;
}

uint64_t gs_tactic_bit(gs_tactic tactic) {
  return (uint64_t)1 << (__builtin_clz(tactic.devices) % 8 * DEPTHS + depth_index(tactic));
}
