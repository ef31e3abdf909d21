// The source's names for values, so that footprints can be told in them.
#pragma once

#include <llvm/IR/Function.h>

namespace gridsplit {

/// Names each value after the variable that it is stored to, or the member that it is loaded from.
/// Call before those are optimised away.
void keepSourceNames(llvm::Function &function);

/// Demangled, and without the suffix that separate compilation gives a static.
std::string sourceNameOf(const llvm::GlobalValue &global);

/// Empty if the value has none.
std::string sourceName(const llvm::Value &value);

} // namespace gridsplit
