// From a summary, the arguments and where the data is, to parts. Planning changes nothing.
#pragma once

#include "runtime/plan/part.h"

typedef struct gs_launch {
  const gs_summary *summary; ///< NULL if nothing is known of the kernel.
  const char *arguments;     ///< Packed as the summary says.
  const uint32_t *grid, *block;
  const char *obstacle; ///< A reason to run whole that the summary does not give; or NULL.
  bool is_visible;      ///< It has effects that no footprint covers.
  bool always_split;
  bool gathers_again; ///< A library is in use, and its next call would undo the split.
  double credit;      ///< The seconds that this kernel has lost by not being split.
} gs_launch;

typedef struct gs_plan {
  gs_part *parts;    ///< One for a launch that runs whole, on the primary.
  bool exact;        ///< The launch touches nothing but its parts' boxes.
  gs_message reason; ///< Why it runs whole.
  bool missed;       ///< It runs whole, though it is large enough for a split to pay.
  double forgone;    ///< What a split would save each time, had the data been moved.
} gs_plan;

void gs_plan_launch(gs_plan *plan, const gs_launch *launch);
void gs_plan_free(gs_plan *plan);

/// Whether a launch of this shape would be worth splitting, were it a typical kernel.
bool gs_launch_matters(const gs_launch *launch);
