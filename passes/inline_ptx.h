// Inline PTX as plain IR, which the analysis can read and the emulator can run.
#pragma once

#include <llvm/IR/Function.h>

namespace gridsplit {

/// The text of a call to inline assembly; empty for any other instruction.
llvm::StringRef assemblyOf(const llvm::Instruction &instruction);

/// Replaces each `wanted` piece of assembly that consists of known instructions. Floating
/// instructions become exact, so the result must not go to a GPU in their place.
void liftInlinePtx(llvm::Function &function, llvm::function_ref<bool(llvm::StringRef)> wanted);

} // namespace gridsplit
