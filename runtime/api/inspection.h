// Runs a kernel's inspector, stage by stage, and waits for what it finds.
#pragma once

#include "runtime/api/parts.h"

/// Inspects the blocks of job.split. False, with a reason, if there is no answer. The caller frees
/// `answer` either way.
bool gs_inspect(gs_answer *answer, gs_parts_job job, const gs_launch *launch, gs_message *reason);

/// The same in steps: an answer that knows nothing yet, and one stage, whose parts are job.split.
gs_answer gs_answer_new(const gs_split *split, const gs_summary *summary);
bool gs_inspect_stage(gs_answer *answer, gs_parts_job job, int stage, gs_message *reason);
