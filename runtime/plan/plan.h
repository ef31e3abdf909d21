// From a summary, the arguments and where the data is, to parts. Planning changes nothing.
#pragma once

#include "runtime/plan/split.h"

typedef struct gs_plan {
  gs_split split;    ///< One part for a launch that runs whole.
  bool exact;        ///< The launch touches nothing but its parts' boxes.
  bool needs_answer; ///< The parts are not to be run, but to be inspected.
  bool is_recalled;  ///< The split belongs to launch->recalled or launch->given.
  bool is_too_small; ///< It runs whole with no look at any cut.
  bool is_settled;   ///< An equal launch that finds the data where this did will be planned alike.
  double instructions;       ///< 0 unless they bear on whether it is split.
  double whole_instructions; ///< Of one that is exact and runs whole.
  gs_message reason;         ///< Why it runs whole. Empty if that is for lack of an answer.
  bool missed;               ///< It runs whole, though it is large enough for a split to pay.
  double gain;        ///< The seconds that a split saves with the data in place. May be negative.
  int wanted_devices; ///< The number that would be fastest for it alone; or 0.
  int devices;        ///< The number that it was planned for; or 0.
  bool was_searched;
  double shortfall;   ///< The credit that it lacks for the split that was found.
  gs_history history; ///< For the kernel's next launch, if this one is split.
} gs_plan;

void gs_plan_launch(gs_plan *plan, const gs_launch *launch);
void gs_plan_free(gs_plan *plan);

/// Call once the plan has run.
void gs_lull_update(gs_lull *lull, const gs_plan *plan);

/// The parts of one stage of the inspector, which starts from what earlier stages have found.
gs_split gs_plan_stage(const gs_launch *launch, const gs_answer *answer, int stage);

/// Whether a launch of this shape would be worth splitting, were it a typical kernel.
bool gs_launch_matters(const gs_launch *launch);

bool gs_writes_variables(const gs_summary *summary);

/// The first pointer argument that leads to memory that the runtime does not track; or NULL.
const gs_field *gs_pointer_outside_window(const gs_summary *summary, const char *arguments);
