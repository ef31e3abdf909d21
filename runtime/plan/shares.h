// Where a cut divides the grid: into equal shares of the work, which idle blocks have little of.
#pragma once

#include "runtime/plan/request.h"

/// An stb_ds array with the blocks of each part.
gs_blocks *gs_shares(gs_evaluator *evaluator, gs_cut cut);
