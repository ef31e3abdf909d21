// What turns a copy of a kernel into one that runs a part of its grid, on any device.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace gridsplit {

/// How many of gs_part_arguments a function takes.
enum class PartKind : uint8_t { Placed = 6, Translating = 9, Inspecting = 10 };

/// A copy in `module` with those arguments. `copies` maps any globals of another module.
llvm::Function *cloneAsPart(const llvm::Function &kernel, llvm::Module &module,
                            const llvm::Twine &name, PartKind kind,
                            llvm::ValueToValueMapTy &copies);

/// Makes the copy read its place in the grid from them, and translate its accesses if it does so.
void finishPart(llvm::Function &part, PartKind kind);

bool isGridRegister(llvm::Intrinsic::ID intrinsic);

} // namespace gridsplit
