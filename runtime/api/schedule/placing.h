// Runs a launch that is not split on the device where it will end first.
#pragma once

#include "runtime/api/parts.h"

/// For gs_launch.
bool gs_placing_follows_data(void);

/// Whether a launch that is planned as a split would end sooner whole, since its parts would queue
/// behind whole launches that it does not depend on.
bool gs_is_sooner_whole(gs_kernel *kernel, const gs_launch *launch, const gs_plan *plan);

/// The plan is exact and has one part, whose device this may change. It is left unsettled if an
/// equal launch might go elsewhere.
CUresult gs_place_and_run(gs_parts_job job, const gs_launch *launch, gs_plan *plan);

void gs_placing_close(void);
