// Runs a kernel's inspector, stage by stage, and waits for what it finds.
#pragma once

#include "runtime/api/parts.h"

/// Inspects the blocks of job.split. False, with a reason, if there is no answer. The caller frees
/// `answer` either way.
bool gs_inspect(gs_answer *answer, gs_parts_job job, const gs_launch *launch, gs_message *reason);
