#include "runtime/plan/tactics.h"

#include "runtime/device/devices.h"
#include "runtime/plan/cost.h"
#include "support/array.h"

static const int depths[] = {1, 4, 8, 16};
enum { DEPTHS = GS_COUNT(depths), ON_ONE = DEPTHS, ON_FEWER };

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
  return kernels - kernels / gs_devices.count - start_seconds - exchange_seconds / depth -
         fork_seconds / facts->batch_size;
}

/// What the depth could gain at most. A loop that is split climbs to a neighbouring one.
static double gain_of_depth(const gs_loop_facts *facts, int index) {
  int deepest = facts->may_deepen ? depth_index((gs_tactic){0, (int)facts->batch_size / 2}) : 0;
  int now = depth_index(facts->best);
  if (facts->devices == 1)
    return index == GS_MIN(1, deepest) ? gain_of_splitting(facts, depths[index]) : 0;
  if (index == now && !facts->best.devices &&
      (!facts->is_settled || facts->devices < gs_devices.count))
    return GS_MIN(facts->seconds / 2, facts->seconds - whole_seconds(facts) / gs_devices.count);
  if (index > deepest || (index != now - 1 && index != now + 1))
    return 0;
  return GS_MIN(facts->seconds / 3, exchange_seconds / depths[GS_MIN(index, now)]);
}

static void consider(gs_trial *first, const gs_loop_facts *facts, gs_tactic tactic, int kind,
                     double gain) {
  if (facts->tried >> kind & 1 || gain < smallest_gain * facts->seconds)
    return;
  double cost = setup_seconds + setup_seconds_a_part * facts->batch_size * tactic.devices;
  // It may have to move back, and may be slow while it lasts.
  if (tactic.devices != facts->devices)
    cost += gs_cost_of_moving(2 * facts->bytes, tactic.devices) +
            facts->trial_size * facts->seconds * facts->devices / (2.0 * tactic.devices);
  double due_after = cost * facts->seconds / gain;
  if (!first->bit || due_after < first->due_after)
    *first = (gs_trial){tactic, 1U << kind, due_after};
}

gs_trial gs_next_trial(const gs_loop_facts *facts) {
  gs_trial first = {0};
  int devices = facts->best.devices > 1 ? facts->best.devices : gs_devices.count;
  for (int i = 0; i < DEPTHS; i++)
    consider(&first, facts, (gs_tactic){devices, depths[i]}, i, gain_of_depth(facts, i));
  if (facts->devices == 1)
    return first;
  consider(&first, facts, (gs_tactic){1, 1}, ON_ONE, facts->seconds - whole_seconds(facts));
  // Half the devices double each one's work, and halve the cost of keeping them in step.
  double share = whole_seconds(facts) / devices;
  if (devices >= 4)
    consider(&first, facts, (gs_tactic){devices / 2, facts->best.halo_depth},
             ON_FEWER + __builtin_clz(devices) % 8, (facts->seconds - share) / 2 - share);
  return first;
}
