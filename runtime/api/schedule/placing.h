// Runs a launch that is not split on the device where it will end first.
#pragma once

#include "runtime/api/parts.h"

/// For gs_launch.
bool gs_placing_follows_data(void);

/// The plan is exact and has one part, whose device this may change. It is left unsettled if an
/// equal launch might go elsewhere.
CUresult gs_place_and_run(gs_parts_job job, const gs_launch *launch, gs_plan *plan);

void gs_placing_close(void);
