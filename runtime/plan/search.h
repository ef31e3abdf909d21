// Which way to cut a grid. thesis-notes/cost-model.md gives the reasoning.
#pragma once

#include "runtime/plan/split.h"

typedef struct gs_search {
  const gs_launch *launch;
  gs_evaluator *evaluator;
  const gs_span *probed; ///< Taken to be every part's ranges; or NULL.
  gs_history *history;   ///< Updated.
  gs_message *reason;
} gs_search;

/// The safe split with the most parts, and of those the one that moves least. It has no parts if
/// there is none.
gs_split gs_best_split(const gs_search *search);

int gs_most_parts(const gs_launch *launch);

/// Whether a cut that moves `bytes` now can be taken again with no search.
bool gs_cut_still_suits(const gs_history *history, gs_cut cut, uint64_t bytes);
