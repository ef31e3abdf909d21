#include "passes/paths.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace gridsplit {

Paths::Paths(const DominatorTree &dominators, const LoopInfo &loops, BranchCondition branch)
    : dominators(dominators), loops(loops), branch(std::move(branch)) {
  for (const BasicBlock *block :
       ReversePostOrderTraversal<const Function *>(dominators.getRoot()->getParent()))
    order.try_emplace(block, order.size());
}

/// The nearest dominator that is in no loop but those round `block`.
const BasicBlock *Paths::anchor(const BasicBlock *block) const {
  for (const DomTreeNode *node = dominators[block]->getIDom(); node; node = node->getIDom()) {
    const Loop *loop = loops.getLoopFor(node->getBlock());
    if (!loop || loop->contains(block))
      return node->getBlock();
  }
  return nullptr;
}

/// Post-dominance within one iteration: a path that starts the next one has missed `block`.
bool Paths::alwaysFollows(const BasicBlock *start, const BasicBlock *block) const {
  const Loop *loop = loops.getLoopFor(start);
  SetVector<const BasicBlock *> seen;
  seen.insert(start);
  for (size_t next = 0; next < seen.size(); next++) {
    if (succ_empty(seen[next]))
      return false;
    for (const BasicBlock *successor : successors(seen[next])) {
      if (loop && (successor == loop->getHeader() || !loop->contains(successor)))
        return false;
      if (loops.getLoopFor(successor) == loop && order.lookup(successor) > order.lookup(block))
        return false;
      if (successor != block)
        seen.insert(successor);
    }
  }
  return true;
}

Condition Paths::edge(const BasicBlock *from, const BasicBlock *to) {
  const auto *jump = dyn_cast<BranchInst>(from->getTerminator());
  if (!jump)
    return Condition::unknown();
  if (from->getUniqueSuccessor())
    return Condition::always();
  Condition taken = branch(jump->getCondition());
  return jump->getSuccessor(0) == to ? taken : !taken;
}

Condition Paths::arrivesFrom(const BasicBlock *from, const BasicBlock *to) {
  return between(anchor(to), from) & edge(from, to);
}

Condition Paths::mayArriveFrom(const BasicBlock *from, const BasicBlock *to) {
  const BasicBlock *left = from;
  // Which exit a loop takes seldom bounds what follows, and would burden all its queries.
  for (const Loop *loop = loops.getLoopFor(from); loop && !loop->contains(to);
       loop = loop->getParentLoop())
    left = loop->getLoopPreheader();
  return between(anchor(to), left) & (left == from ? edge(from, to) : Condition::unknown());
}

Condition Paths::afterAnchor(const BasicBlock *block) {
  if (auto found = known.find(block); found != known.end())
    return found->second;
  const BasicBlock *start = anchor(block);
  Condition condition = Condition::always();
  if (start && !loops.isLoopHeader(block) && !alwaysFollows(start, block)) {
    condition = Condition::never();
    for (const BasicBlock *predecessor : predecessors(block))
      condition = condition | mayArriveFrom(predecessor, block);
  }
  return known.emplace(block, condition).first->second;
}

/// `block` runs, given that its dominator `start` has.
Condition Paths::between(const BasicBlock *start, const BasicBlock *block) {
  std::vector<const BasicBlock *> chain;
  for (; block && block != start; block = anchor(block))
    chain.push_back(block);
  Condition condition = Condition::always();
  Condition::effort += chain.size();
  for (const BasicBlock *link : reverse(chain))
    if (Condition step = afterAnchor(link); !step.isAlways())
      condition = condition & step;
  return condition;
}

Condition Paths::continues(const Loop &loop) {
  const BasicBlock *latch = loop.getLoopLatch();
  if (loops.getLoopFor(latch) != &loop)
    return Condition::unknown();
  return between(loop.getHeader(), latch) & edge(latch, loop.getHeader());
}

} // namespace gridsplit
