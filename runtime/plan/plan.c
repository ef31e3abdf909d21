#include "runtime/plan/plan.h"

#include "runtime/plan/cost.h"
#include "runtime/plan/indirect.h"
#include "runtime/plan/search.h"
#include "runtime/submit/scratch.h"
#include "support/array.h"
#include "support/volume.h"

#include <math.h>
#include <string.h>

// Of one thread of a kernel that has no estimate of its own.
static const double typical_instructions = 200;

static const double shortest_lull = 4e-3, longest_lull = 10;

static const char too_small[] = "the launch is too small for a split to pay";

typedef struct planner {
  gs_plan *plan;
  gs_launch *launch;
  gs_evaluator evaluator;
  gs_split whole; ///< Made when it is first needed.
  bool has_evaluator;
} planner;

/// With no footprint to trust, all that the kernel could reach is needed and counts as written.
static void plan_blind(gs_plan *plan, const gs_launch *launch) {
  const gs_summary *summary = launch->summary;
  gs_part part = {0};
  if (!summary || summary->reaches_anything)
    gs_footprint_add(&part.footprint, gs_whole_window(), true, true);
  else
    GS_EACH (pointer, summary->pointers)
      gs_footprint_add(&part.footprint,
                       gs_reach_of(gs_pointer_argument(pointer, launch->arguments)), true, true);
  arrput(plan->split.parts, part);
  plan->exact = false;
}

static void plan_coarsely(gs_plan *plan, const gs_launch *launch) {
  gs_part part = {0};
  GS_EACH (pointer, launch->summary->pointers)
    gs_footprint_add(
        &part.footprint, gs_reach_of(gs_pointer_argument(pointer, launch->arguments)), true,
        gs_summary_writes_through(launch->summary, (int)(pointer - launch->summary->pointers)));
  arrput(plan->split.parts, part);
  plan->is_settled = plan->is_too_small = true;
  memcpy(plan->reason.text, too_small, sizeof too_small);
}

bool gs_writes_variables(const gs_summary *summary) {
  GS_EACH (use, summary->variables)
    if (use->combiner.with)
      return true;
  return false;
}

const gs_field *gs_pointer_outside_window(const gs_summary *summary, const char *arguments) {
  GS_EACH (pointer, summary->pointers) {
    CUdeviceptr address = gs_pointer_argument(pointer, arguments);
    if (address && !gs_in_window(address))
      return pointer;
  }
  return NULL;
}

static bool can_evaluate(const gs_launch *launch, gs_message *reason) {
  const gs_summary *summary = launch->summary;
  if (summary && summary->refusal)
    return gs_fail(reason, "%s", summary->refusal);
  if (!summary || launch->is_visible)
    return gs_fail(reason, "%s", launch->obstacle);
  const gs_field *pointer = gs_pointer_outside_window(summary, launch->arguments);
  return !pointer ||
         gs_fail(reason, "'%s' points to host, managed or module memory", pointer->name);
}

static void start_evaluator(planner *work) {
  const gs_launch *launch = work->launch;
  if (!work->has_evaluator)
    gs_evaluator_init(&work->evaluator, launch->summary, launch->grid, launch->block,
                      launch->arguments);
  work->has_evaluator = true;
}

static gs_split *whole_of(planner *work) {
  if (!work->whole.parts) {
    start_evaluator(work);
    arrput(work->whole.parts, gs_part_new(&work->evaluator, work->launch->arguments, gs_crew.at[0],
                                          gs_evaluator_whole_grid(&work->evaluator), NULL));
    gs_split_complete(&work->whole, work->launch->summary, NULL);
    if (work->launch->follows_data)
      gs_part_move(work->whole.parts, gs_memory_nearest_device(&work->whole.parts->footprint));
  }
  return &work->whole;
}

/// A launch that gains nothing may still do better to follow its data than to gather it.
static bool is_cheaper_whole(const planner *work, const gs_split *whole) {
  int parts = gs_most_parts(work->launch);
  return parts == 1 || gs_devices.open_count == 1 ||
         gs_cost_of_moving(gs_split_stale_bytes(whole), 1) +
                 gs_cost_gain(work->launch, work->plan->instructions, parts) +
                 work->launch->credit <=
             0;
}

/// Each part costs the host, so a short launch is fastest on only some of the devices.
static void choose_devices(planner *work) {
  gs_launch *launch = work->launch;
  if (launch->always_split || launch->tactic.devices || launch->summary->stage_count > 0)
    return;
  work->plan->wanted_devices = gs_cost_best_count(launch, work->plan->instructions);
  launch->devices = GS_MAX(work->plan->wanted_devices, launch->fewest_devices);
}

static bool is_large(planner *work) {
  int parts = gs_most_parts(work->launch);
  gs_message *reason = &work->plan->reason;
  bool stays_whole = work->launch->tactic.devices == 1;
  if (parts == 1 && !stays_whole)
    return gs_fail(reason, gs_crew.count > 1 ? "the grid has one block" : "there is one device");
  if (work->launch->always_split)
    return true;
  gs_blocks blocks = gs_evaluator_whole_grid(&work->evaluator);
  work->plan->instructions = gs_cost_of_blocks(&work->evaluator, &blocks);
  if (stays_whole)
    return gs_fail(reason, "its loop was timed both ways, or is being timed on one device");
  choose_devices(work);
  return gs_cost_gain(work->launch, work->plan->instructions, gs_most_parts(work->launch)) > 0 ||
         !is_cheaper_whole(work, whole_of(work)) || gs_fail(reason, too_small);
}

bool gs_launch_matters(const gs_launch *launch) {
  double instructions = typical_instructions * gs_threads(launch->grid, launch->block);
  int parts = gs_most_parts(launch);
  return parts > 1 && (launch->always_split || gs_cost_gain(launch, instructions, parts) > 0);
}

/// Variables have no holders, so they are taken to move at every launch.
static double cost_of_variables(const gs_launch *launch, int parts) {
  double seconds = 0;
  GS_EACH (use, launch->summary->variables) {
    uint64_t bytes = use->combiner.with ? 2 * (use->end - use->begin) : use->size;
    seconds += gs_cost_of_moving(bytes * (parts - 1), 1) +
               gs_cost_of_merging(launch, use->combiner.with ? 2 * parts : 0);
  }
  return seconds;
}

static int contested_copies(const gs_split *split) {
  int copies = 0;
  GS_EACH (contest, split->contests)
    copies += __builtin_popcountll(contest->devices);
  return copies;
}

/// Moving data pays back over many launches, and nobody knows how many will come. So a kernel
/// stays as it is, whole or split, until it has lost as much time as the move costs.
static bool pays(planner *work, const gs_split *split, uint64_t stale_bytes) {
  const gs_launch *launch = work->launch;
  gs_plan *plan = work->plan;
  if (launch->tactic.devices)
    return true;
  int count = (int)arrlen(split->parts);
  double gain = plan->gain = gs_cost_gain(launch, plan->instructions, count) -
                             gs_cost_of_merging(launch, contested_copies(split)) -
                             cost_of_variables(launch, count) -
                             gs_cost_of_moving(gs_split_merged_bytes(split), 1);
  double extra = gs_cost_of_moving(stale_bytes, count);
  if (gain > extra && !launch->gathers_again && !plan->needs_answer)
    return true;
  extra -= gs_cost_of_moving(gs_split_stale_bytes(whole_of(work)), 1);
  if (launch->gathers_again)
    extra = 2 * extra + gs_cost_of_waiting(count);
  // An inspection is taken to cost what the launch does.
  if (plan->needs_answer)
    extra += fabs(gain) + 2 * launch->summary->stage_count * gs_cost_of_waiting(count);
  if (gain + (gain > 0 ? launch->credit : GS_MIN(launch->credit, 0)) >= extra)
    return true;
  plan->shortfall = extra - gain - launch->credit;
  if (gain > 0)
    return gs_fail(&plan->reason, "moving the data would cost more than a split has saved so far");
  return gs_fail(&plan->reason, split->contests
                                    ? "merging the parts' writes would cost more than a split saves"
                                    : too_small);
}

static gs_split split_by_answer(planner *work) {
  const gs_launch *launch = work->launch;
  gs_split split = gs_answer_parts(launch, &work->evaluator, launch->answer);
  if (!gs_split_complete(&split, launch->summary, &work->plan->reason) ||
      !gs_answer_holds(launch->answer, &split, &work->plan->reason))
    gs_split_free(&split);
  return split;
}

static gs_split find_split(planner *work) {
  // Before an inspection, its accesses are taken to cost nothing.
  static const gs_span nowhere[GS_MAX_PROBES];
  const gs_launch *launch = work->launch;
  gs_plan *plan = work->plan;
  gs_split split = launch->answer ? split_by_answer(work) : (gs_split){0};
  if (split.parts)
    return split;
  gs_search search = {launch, &work->evaluator, NULL, &plan->history, &plan->reason};
  bool can_inspect = launch->may_inspect && !launch->answer &&
                     gs_can_inspect(launch->summary, whole_of(work)->parts, &plan->reason);
  if (!launch->summary->follows_pointers &&
      !(can_inspect && gs_has_wide_probes(launch->summary, work->whole.parts)))
    split = gs_best_split(&search);
  if (split.parts || !can_inspect)
    return split;
  plan->needs_answer = true;
  search.probed = nowhere;
  return gs_best_split(&search);
}

static double seconds_of(const gs_plan *plan) {
  return plan->instructions / gs_devices.instructions_per_second;
}

/// It ends early if another kernel has spread the data.
static bool is_in_lull(const planner *work, const gs_split *whole) {
  const gs_launch *launch = work->launch;
  const gs_lull *lull = launch->lull;
  gs_plan *plan = work->plan;
  if (launch->always_split || launch->answer || lull->left <= seconds_of(plan))
    return false;
  if (!lull->is_unsafe && (launch->tactic.devices || gs_cost_of_moving(gs_split_stale_bytes(whole),
                                                                       1) > seconds_of(plan) / 8))
    return false;
  plan->gain = lull->gain_share * seconds_of(plan);
  plan->reason = lull->reason;
  return true;
}

void gs_lull_update(gs_lull *lull, const gs_plan *plan) {
  double seconds = seconds_of(plan);
  if (arrlen(plan->split.parts) > 1) {
    lull->left = lull->length = 0;
  } else if (!plan->was_searched || seconds <= 0) {
    lull->left -= seconds;
  } else {
    double length = GS_MIN(GS_MAX(2 * lull->length, shortest_lull), longest_lull);
    double until_due = plan->gain > 0 ? plan->shortfall / plan->gain * seconds : length;
    *lull = (gs_lull){GS_MIN(length, until_due), length, plan->gain / seconds, plan->gain == 0,
                      plan->reason};
  }
}

static bool plan_split(planner *work) {
  gs_plan *plan = work->plan;
  if (work->launch->runs_beside)
    return gs_fail(&plan->reason, "it ran beside launches that a split would have waited for");
  plan->is_too_small = !is_large(work);
  if (plan->is_too_small)
    return false;
  plan->missed = work->launch->always_split ||
                 gs_cost_gain(work->launch, plan->instructions, gs_most_parts(work->launch)) > 0;
  if (work->launch->obstacle)
    return gs_fail(&plan->reason, "%s", work->launch->obstacle);
  if (work->launch->lull->left > 0 && is_in_lull(work, whole_of(work))) {
    plan->missed &= work->launch->lull->is_unsafe;
    return false;
  }
  plan->was_searched = true;
  plan->split = find_split(work);
  plan->missed &= !plan->split.parts;
  if (plan->split.parts &&
      (work->launch->always_split || pays(work, &plan->split, gs_split_stale_bytes(&plan->split))))
    return true;
  gs_split_free(&plan->split);
  plan->needs_answer = false;
  return false;
}

/// False if the launch has no footprint to trust.
static bool plan_exactly(planner *work) {
  const gs_summary *summary = work->launch->summary;
  gs_plan *plan = work->plan;
  start_evaluator(work);
  int line = gs_evaluator_wrapping_line(&work->evaluator);
  if (line >= 0) {
    plan->missed = gs_launch_matters(work->launch);
    return gs_fail(&plan->reason, "an integer may wrap round at this launch's sizes (%s:%d)",
                   summary->file, line);
  }
  if (plan_split(work))
    return true;
  if (summary->follows_pointers)
    return false;
  plan->split = *whole_of(work);
  work->whole = (gs_split){0};
  plan->whole_instructions = plan->instructions > 0
                                 ? plan->instructions
                                 : gs_cost_of_blocks(&work->evaluator, &plan->split.parts->blocks);
  return true;
}

static bool recall(planner *work) {
  const gs_launch *launch = work->launch;
  const gs_plan *old = launch->recalled;
  gs_plan *plan = work->plan;
  if (!old || launch->obstacle)
    return false;
  plan->instructions = old->instructions;
  plan->whole_instructions = old->whole_instructions;
  choose_devices(work);
  if (old->is_too_small) {
    if (!is_cheaper_whole(work, &old->split))
      return false;
    plan->reason = old->reason;
  } else if (arrlen(old->split.parts) == 1) {
    if (!is_in_lull(work, &old->split))
      return false;
    plan->missed = old->missed;
  } else {
    uint64_t stale = gs_split_stale_bytes(&old->split);
    // An answer holds for its own cut alone.
    if (old->devices != launch->devices ||
        !(launch->answer || gs_cut_still_suits(&plan->history, old->history.cut,
                                               stale + gs_split_merged_bytes(&old->split))) ||
        !(launch->always_split || pays(work, &old->split, stale)))
      return false;
    plan->history.splits++;
  }
  plan->split = old->split;
  return plan->is_recalled = true;
}

/// Not while a kernel saves up for a move, nor before its cut has had a second look.
static bool is_settled(const gs_plan *plan, const gs_launch *launch) {
  if (arrlen(plan->split.parts) == 1)
    return plan->gain <= 0;
  return plan->history.splits > 2 &&
         (plan->gain > 0 || launch->always_split || launch->tactic.devices);
}

void gs_plan_launch(gs_plan *plan, const gs_launch *launch) {
  if (launch->given && !launch->obstacle) {
    *plan = *launch->given;
    plan->history = launch->history;
    plan->history.splits++;
    plan->is_recalled = plan->is_settled = true;
    return;
  }
  *plan = (gs_plan){.exact = true, .history = launch->history};
  if (launch->is_coarse) {
    plan_coarsely(plan, launch);
    return;
  }
  if (!can_evaluate(launch, &plan->reason)) {
    plan->missed = gs_launch_matters(launch);
    plan_blind(plan, launch);
    return;
  }
  // The evaluator is large, so it is not cleared.
  planner work;
  work.plan = plan;
  gs_launch own = *launch;
  work.launch = &own;
  work.whole = (gs_split){0};
  work.has_evaluator = false;
  if (!recall(&work) && !plan_exactly(&work))
    plan_blind(plan, launch);
  plan->is_settled = is_settled(plan, launch);
  plan->devices = own.devices;
  gs_split_free(&work.whole);
  if (work.has_evaluator)
    gs_evaluator_free(&work.evaluator);
}

void gs_plan_free(gs_plan *plan) {
  if (!plan->is_recalled)
    gs_split_free(&plan->split);
}

gs_split gs_plan_stage(const gs_launch *launch, const gs_answer *answer, int stage) {
  gs_evaluator evaluator;
  gs_evaluator_init(&evaluator, launch->summary, launch->grid, launch->block, launch->arguments);
  gs_split split = gs_answer_parts(launch, &evaluator, answer);
  gs_evaluator_free(&evaluator);
  CUdeviceptr results = gs_scratch_start();
  GS_EACH (part, split.parts) {
    gs_part_keep_slice(part, launch->summary, stage);
    // Every thread reads the results, which would take seconds over the link to the host.
    part->footprint.scratch =
        (gs_span){results, results + launch->summary->probe_count * sizeof(gs_probe_result)};
  }
  // Parts that only read are always safe.
  gs_split_complete(&split, launch->summary, NULL);
  return split;
}
