// The accesses of an accepted kernel, and the checks that they rely on, as lists of the database.
#pragma once

#include "passes/probes.h"
#include "passes/shapes.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace gridsplit {

/// The place in the kernel's own file that `location` was inlined into.
llvm::DebugLoc userLocation(const llvm::DebugLoc &location);

/// Sets "scalars", "values", "shapes", "accesses", "checks", "work" and "over_budget" in `summary`.
void addFootprints(json_t *summary, const llvm::Function &kernel, const Arguments &arguments,
                   const Effects &effects, const Probes &probes,
                   const llvm::DominatorTree &dominators, const llvm::LoopInfo &loops,
                   ShapeCache &cache);

json_t *toJson(gs_combiner combiner);

} // namespace gridsplit
