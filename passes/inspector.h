// The inspector's kernels: one a stage, each a copy of the kernel that only notes addresses.
#pragma once

#include "passes/database.h"

#include <llvm/IR/Function.h>

namespace gridsplit {

/// Adds them to the kernel's module. The kernel must be as it was analysed.
void addInspector(llvm::Function &kernel, const gs_summary &summary);

} // namespace gridsplit
