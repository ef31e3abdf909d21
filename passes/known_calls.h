// The list of calls, intrinsics and assembly whose effects are known.
#pragma once

#include <llvm/IR/InstrTypes.h>

namespace gridsplit {

/// Touches no global memory, and acts the same in a part as in the whole grid.
bool isHarmless(const llvm::CallBase &call);

/// A fence that orders memory for other blocks.
bool isDeviceFence(const llvm::Instruction &instruction);

/// What to call it in a message.
std::string describeCallee(const llvm::CallBase &call);

} // namespace gridsplit
