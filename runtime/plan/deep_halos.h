// Parts that also run some of their neighbours' blocks, so that the launches after them need no
// exchange. thesis-notes/safe-split.md says when that is safe.
#pragma once

#include "runtime/plan/plan.h"

/// Widens the parts of launches that follow each other, where that is safe and saves an exchange.
/// The plans are the caller's own.
void gs_deepen_halos(const gs_launch *launches, gs_plan *plans, int count);

/// Whether blocks of this kernel could ever be run twice.
bool gs_is_repeatable(const gs_summary *summary);
