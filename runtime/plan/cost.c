#include "runtime/plan/cost.h"

#include "runtime/device/devices.h"
#include "support/array.h"

static const double seconds_per_part = GS_USUAL_SECONDS_A_PART + GS_SECONDS_TO_QUEUE_A_PART;
// Instead of its calls: in a graph that is updated, in a short one, and in one that is launched as
// it is.
static const double in_a_long_graph = 4e-6, in_a_graph = 2e-6, in_a_replay = 0.4e-6;
static const double seconds_per_call = 5e-6;

static double cost_of_queuing(const gs_launch *launch) {
  if (!launch->is_batched)
    return GS_SECONDS_TO_QUEUE_A_PART;
  return launch->tactic.devices ? in_a_replay : launch->is_pipelined ? in_a_long_graph : in_a_graph;
}

static double cost_of_a_part(const gs_launch *launch) {
  return cost_of_queuing(launch) + (launch->tactic.devices ? 0 : launch->seconds_a_part);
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
  double shared = whole / gs_crew.power[GS_MIN(parts, gs_crew.count)];
  if (launch->is_batched && !launch->is_pipelined)
    return whole - shared - parts * part - (launch->tactic.devices ? 0 : in_a_graph * 2);
  return whole - GS_MAX(shared + part, parts * part);
}

int gs_cost_best_count(const gs_launch *launch, double instructions) {
  int best = gs_crew.count;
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
  return copies * seconds_per_call * cost_of_queuing(launch) / GS_SECONDS_TO_QUEUE_A_PART;
}

double gs_cost_of_a_copy_in_bytes(void) {
  return seconds_per_call * gs_devices.link_bytes_per_second;
}
