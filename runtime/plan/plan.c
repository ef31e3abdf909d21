#include "runtime/plan/plan.h"

#include "runtime/plan/cost.h"
#include "support/array.h"

// Of one thread of a kernel that has no estimate of its own.
static const double typical_instructions = 200;

static void free_parts(gs_part **parts) {
  GS_EACH (part, *parts)
    gs_part_free(part);
  arrfree(*parts);
}

void gs_plan_free(gs_plan *plan) {
  free_parts(&plan->parts);
}

/// With no footprint to trust, all that the kernel could reach is needed and counts as written.
static void plan_blind(gs_plan *plan, const gs_launch *launch) {
  gs_part part = {0};
  gs_span **reach = &part.footprint.writes;
  if (!launch->summary || launch->summary->reaches_anything)
    arrput(*reach, gs_whole_window());
  else
    GS_EACH (pointer, launch->summary->pointers)
      arrput(*reach, gs_reach_of(gs_pointer_argument(pointer, launch->arguments)));
  gs_spans_normalise(*reach);
  gs_spans_subtract(&part.footprint.needs, *reach, NULL);
  arrput(plan->parts, part);
}

static bool has_footprint(const gs_launch *launch, gs_evaluator *evaluator, gs_message *reason) {
  const gs_summary *summary = launch->summary;
  if (summary && summary->refusal)
    return gs_fail(reason, "%s", summary->refusal);
  if (!summary || launch->is_visible)
    return gs_fail(reason, "%s", launch->obstacle);
  GS_EACH (pointer, summary->pointers) {
    CUdeviceptr address = gs_pointer_argument(pointer, launch->arguments);
    if (address && !gs_in_window(address))
      return gs_fail(reason, "'%s' points to host, managed or module memory", pointer->name);
  }
  gs_evaluator_init(evaluator, summary, launch->grid, launch->block, launch->arguments);
  int line = gs_evaluator_wrapping_line(evaluator);
  return line < 0 || gs_fail(reason, "an integer may wrap round at this launch's sizes (%s:%d)",
                             summary->file, line);
}

static int parts_along(const gs_launch *launch, int axis) {
  return (int)GS_MIN(launch->grid[axis], (uint32_t)gs_devices.count);
}

static gs_part *cut(const gs_launch *launch, gs_evaluator *evaluator, int axis) {
  gs_part *parts = NULL;
  uint64_t length = launch->grid[axis], count = parts_along(launch, axis);
  for (uint64_t i = 0; i < count; i++) {
    gs_blocks blocks = gs_evaluator_whole_grid(evaluator);
    blocks.first[axis] = (uint32_t)(length * i / count);
    blocks.last[axis] = (uint32_t)(length * (i + 1) / count - 1);
    arrput(parts, gs_part_new(evaluator, launch->arguments, (int)i, blocks));
  }
  return parts;
}

static bool are_independent(const gs_part *parts, gs_message *reason) {
  GS_EACH (writer, parts)
    GS_EACH (other, parts) {
      if (other > writer && gs_spans_overlap(writer->footprint.writes, other->footprint.writes))
        return gs_fail(reason, "along every axis, the ranges that the parts may write overlap");
      if (other != writer && gs_spans_overlap(writer->footprint.writes, other->watches))
        return gs_fail(reason, "a volatile or atomic load may watch what another block writes");
      // CUDA promises nothing here, but such programs count on the timing of one GPU.
      if (other != writer && gs_spans_overlap(writer->overwritten, other->dense_reads))
        return gs_fail(reason, "a block may read what another block overwrites");
    }
  return true;
}

static uint64_t stale_bytes(const gs_part *parts) {
  uint64_t bytes = 0;
  GS_EACH (part, parts)
    bytes += gs_memory_stale_bytes(part->device, &part->footprint);
  return bytes;
}

/// The safe cut with the most parts, and of those the one that moves least. NULL if there is none.
static gs_part *best_cut(const gs_launch *launch, gs_evaluator *evaluator, gs_message *reason) {
  gs_part *best = NULL;
  for (int axis = 2; axis >= 0; axis--) {
    if (parts_along(launch, axis) < GS_MAX(2, arrlen(best)))
      continue;
    gs_part *parts = cut(launch, evaluator, axis);
    if (are_independent(parts, reason) &&
        (arrlen(parts) > arrlen(best) || stale_bytes(parts) < stale_bytes(best))) {
      free_parts(&best);
      best = parts;
    } else {
      free_parts(&parts);
    }
  }
  return best;
}

static int most_parts(const gs_launch *launch) {
  return GS_MAX(parts_along(launch, 0), GS_MAX(parts_along(launch, 1), parts_along(launch, 2)));
}

static bool is_large(const gs_launch *launch, double instructions, gs_message *reason) {
  if (most_parts(launch) == 1)
    return gs_fail(reason, gs_devices.count > 1 ? "the grid has one block" : "there is one device");
  return launch->always_split || gs_cost_gain(instructions, most_parts(launch)) > 0 ||
         gs_fail(reason, "the launch is too small for a split to pay");
}

bool gs_launch_matters(const gs_launch *launch) {
  double instructions = typical_instructions;
  for (int axis = 0; axis < 3; axis++)
    instructions *= (double)launch->grid[axis] * launch->block[axis];
  return most_parts(launch) > 1 &&
         (launch->always_split || gs_cost_gain(instructions, most_parts(launch)) > 0);
}

/// Moving data pays back over many launches, and nobody knows how many will come. So a kernel
/// runs whole until it has lost as much time as the move costs.
static bool pays(gs_plan *plan, const gs_launch *launch, const gs_part *split,
                 double instructions) {
  int count = (int)arrlen(split);
  double gain = gs_cost_gain(instructions, count);
  double extra =
      gs_cost_of_moving(stale_bytes(split), count) - gs_cost_of_moving(stale_bytes(plan->parts), 1);
  if (launch->gathers_again)
    extra = 2 * extra + gs_cost_of_waiting(count);
  if (gain > 0 && gain + launch->credit >= extra)
    return true;
  plan->forgone = GS_MAX(gain, 0);
  return gs_fail(&plan->reason, "moving the data would cost more than a split has saved so far");
}

void gs_plan_launch(gs_plan *plan, const gs_launch *launch) {
  gs_evaluator evaluator;
  plan->parts = NULL;
  plan->forgone = 0;
  plan->missed = false;
  plan->exact = has_footprint(launch, &evaluator, &plan->reason);
  if (!plan->exact) {
    plan_blind(plan, launch);
    plan->missed = gs_launch_matters(launch);
    return;
  }
  arrput(plan->parts,
         gs_part_new(&evaluator, launch->arguments, 0, gs_evaluator_whole_grid(&evaluator)));
  double instructions = launch->always_split ? 0 : gs_evaluator_instructions(&evaluator);
  if (!is_large(launch, instructions, &plan->reason))
    return;
  gs_part *split = launch->obstacle ? NULL : best_cut(launch, &evaluator, &plan->reason);
  if (launch->obstacle)
    gs_fail(&plan->reason, "%s", launch->obstacle);
  plan->missed = !split;
  if (split && (launch->always_split || pays(plan, launch, split, instructions))) {
    free_parts(&plan->parts);
    plan->parts = split;
  } else {
    free_parts(&split);
  }
}
