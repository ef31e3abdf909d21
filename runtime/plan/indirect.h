// Accesses whose addresses come from memory: when to inspect them, and what an answer is worth.
#pragma once

#include "runtime/plan/split.h"

/// Whether an inspector is safe to run, and its answer could hold.
bool gs_can_inspect(const gs_summary *summary, const gs_part *whole, gs_message *reason);

/// Whether the footprint of `whole` is wide for lack of an answer.
bool gs_has_wide_probes(const gs_summary *summary, const gs_part *whole);

/// The answer's parts, with no footprints yet.
gs_split gs_answer_parts(const gs_launch *launch, gs_evaluator *evaluator, const gs_answer *answer);

/// Of the completed split: the answer holds for as long as the launch runs.
bool gs_answer_holds(const gs_answer *answer, const gs_split *split, gs_message *reason);
