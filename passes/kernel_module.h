// One kernel, copied with all that it reaches into a module of its own.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

namespace gridsplit {

bool isKernel(const llvm::Function &function);

/// `root` and every function and variable that it refers to, directly or not.
llvm::SetVector<const llvm::GlobalValue *> reachableFrom(const llvm::Function &root);

/// A hash of the kernel's code, callees included. Debug information does not count.
std::string fingerprint(const llvm::Function &kernel);

/// Inlines the calls in `function` whose callee `wanted` picks, until none is left or the function
/// is too large to analyse. Recursive calls stay.
void inlineCalls(llvm::Function &function, llvm::function_ref<bool(const llvm::Function &)> wanted);

/// A copy in the form that the analysis reads: inlined, in SSA form, with simple loops and no
/// switches. It is not optimised, because instcombine and loop rotation hide affine indices.
std::unique_ptr<llvm::Module> prepareForAnalysis(const llvm::Function &kernel);

} // namespace gridsplit
