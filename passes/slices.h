// The instructions that an access's address, and whether it happens at all, depend on.
#pragma once

#include "passes/effects.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>

namespace gridsplit {

using Slice = llvm::SetVector<const llvm::Instruction *>;

class Slicer {
public:
  explicit Slicer(const llvm::Function &kernel);

  /// Adds to `slice`, which stays closed under dependence.
  void addSliceOf(const Access &access, Slice &slice) const;

  /// Where all ways from the block meet again; null for the kernel's end.
  const llvm::BasicBlock *meetingPoint(const llvm::BasicBlock *block) const;

private:
  /// The branches that decide which values the instruction takes.
  llvm::SmallVector<const llvm::Instruction *> guardsOf(const llvm::Instruction &instruction) const;

  llvm::PostDominatorTree postDominators;
  /// What a loop's header computes alike each time, such as the bound that it reloads, and the
  /// block before that loop. This holds because the launch writes nothing that a slice reads.
  llvm::DenseMap<const llvm::Instruction *, const llvm::BasicBlock *> hoisted;
  /// The branches that decide whether a block runs.
  llvm::DenseMap<const llvm::BasicBlock *, llvm::SmallVector<const llvm::Instruction *>> guards;
};

} // namespace gridsplit
