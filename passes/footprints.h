// The accesses of an accepted kernel, and the checks that they rely on, as lists of the database.
#pragma once

#include "passes/effects.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace gridsplit {

/// The place in the kernel's own file that `location` was inlined into.
llvm::DebugLoc userLocation(const llvm::DebugLoc &location);

/// Sets "scalars", "values", "shapes", "accesses", "checks" and "work" in `summary`.
void addFootprints(json_t *summary, const llvm::Function &kernel, const Arguments &arguments,
                   const Effects &effects, const llvm::DominatorTree &dominators,
                   const llvm::LoopInfo &loops);

} // namespace gridsplit
