// The conditions under which a block runs, in one iteration of each loop round it.
#pragma once

#include "passes/condition.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace gridsplit {

class Paths {
public:
  using BranchCondition = std::function<Condition(const llvm::Value *)>;

  /// The function's control flow must be reducible, with loops in simple form.
  Paths(const llvm::DominatorTree &dominators, const llvm::LoopInfo &loops, BranchCondition branch);

  /// `block` runs, given that the current iteration of each loop round it has started.
  Condition reaches(const llvm::BasicBlock *block) { return between(nullptr, block); }

  /// The current iteration of `loop` is followed by another.
  Condition continues(const llvm::Loop &loop);

  /// Control came from `from`, given that it has arrived at `to`, which is no loop header.
  /// If that leaves a loop, the condition is on its last iteration.
  Condition arrivesFrom(const llvm::BasicBlock *from, const llvm::BasicBlock *to);

private:
  const llvm::BasicBlock *anchor(const llvm::BasicBlock *block) const;
  bool alwaysFollows(const llvm::BasicBlock *start, const llvm::BasicBlock *block) const;
  Condition edge(const llvm::BasicBlock *from, const llvm::BasicBlock *to);
  Condition mayArriveFrom(const llvm::BasicBlock *from, const llvm::BasicBlock *to);
  Condition afterAnchor(const llvm::BasicBlock *block);
  Condition between(const llvm::BasicBlock *start, const llvm::BasicBlock *block);

  const llvm::DominatorTree &dominators;
  const llvm::LoopInfo &loops;
  BranchCondition branch;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned>
      order; ///< Only back edges lead to earlier blocks.
  std::map<const llvm::BasicBlock *, Condition> known;
};

} // namespace gridsplit
