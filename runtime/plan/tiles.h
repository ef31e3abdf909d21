// Boxes of blocks that run one after another, each on current data, because together they do not
// fit. thesis-notes/memory.md says why any such order is safe.
#pragma once

#include "runtime/plan/plan.h"

/// Why a launch cannot be run in tiles; or NULL.
const char *gs_tiling_obstacle(const gs_launch *launch, const gs_plan *plan);

/// One part, with the footprint that `probed` gives it. That may be NULL.
gs_split gs_tile_new(const gs_launch *launch, gs_evaluator *evaluator, int device, gs_blocks blocks,
                     const gs_span *probed);

/// Cuts along the axis that leaves the halves needing least. False for a single block.
bool gs_tile_halve(const gs_launch *launch, gs_evaluator *evaluator, gs_blocks blocks,
                   gs_blocks halves[2]);
