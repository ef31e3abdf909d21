#include "runtime/plan/cost.h"

#include "runtime/device/devices.h"
#include "support/array.h"

// What the host spends on one part with two halo copies: queued call by call, set in a // graph
// once it is planned, and in a graph that is only launched again.
static const double seconds_per_part = 17e-6, in_a_graph = 2e-6, in_a_replay = 0.4e-6;
static const double seconds_per_call = 5e-6;

static double cost_of_a_part(const gs_launch *launch) {
  if (!launch->is_batched)
    return seconds_per_part;
  return launch->tactic.devices ? in_a_replay : in_a_graph + launch->seconds_a_part;
}

double gs_cost_of_blocks(gs_evaluator *evaluator, const gs_blocks *blocks) {
  double least = gs_devices.instructions_a_block;
  for (int axis = 0; axis < 3; axis++)
    least *= blocks->last[axis] - blocks->first[axis] + 1.0;
  double instructions = gs_evaluator_instructions(evaluator, blocks);
  return GS_MAX(instructions, least);
}

double gs_cost_gain(const gs_launch *launch, double instructions, int parts) {
  double whole = instructions / gs_devices.instructions_per_second, part = cost_of_a_part(launch);
  if (launch->is_batched && !launch->is_pipelined)
    return whole - whole / parts - parts * part - (launch->tactic.devices ? 0 : in_a_graph * 2);
  return whole - GS_MAX(whole / parts + part, parts * part);
}

int gs_cost_best_count(const gs_launch *launch, double instructions) {
  int best = gs_devices.count;
  while (best >= 4 &&
         gs_cost_gain(launch, instructions, best / 2) > gs_cost_gain(launch, instructions, best))
    best /= 2;
  return best;
}

double gs_cost_of_moving(uint64_t bytes, int parts) {
  return (double)bytes / gs_devices.link_bytes_per_second +
         (parts > gs_devices.open_count ? gs_devices_seconds_to_open() : 0);
}

double gs_cost_of_waiting(int parts) {
  return parts * seconds_per_part;
}

double gs_cost_of_merging(const gs_launch *launch, int copies) {
  return copies * seconds_per_call * cost_of_a_part(launch) / seconds_per_part;
}

double gs_cost_of_a_copy_in_bytes(void) {
  return seconds_per_call * gs_devices.link_bytes_per_second;
}
