// Where a cut divides the grid: into shares of the work, which idle blocks have little of.
#pragma once

#include "runtime/plan/request.h"

/// An stb_ds array with the blocks of each part. `weights` has one for each; NULL if all are equal.
gs_blocks *gs_shares(gs_evaluator *evaluator, gs_cut cut, const double *weights);
