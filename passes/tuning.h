// What LLVM's optimiser leaves undone for ptxas. None of it changes what a kernel computes.
#pragma once

#include <llvm/Passes/PassBuilder.h>

namespace gridsplit {

/// Must come before the parts' callback, so that they are copied from tuned kernels.
void registerTuning(llvm::PassBuilder &builder);

/// Gives accesses that lie a constant apart one address, since a load can add the constant for
/// free.
llvm::PreservedAnalyses shareAddresses(llvm::Function &function,
                                       llvm::FunctionAnalysisManager &analyses);

} // namespace gridsplit
