#include "passes/slices.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace gridsplit {

Slicer::Slicer(const Function &kernel) : postDominators(const_cast<Function &>(kernel)) {
  for (const BasicBlock &block : kernel)
    for (const BasicBlock *next : successors(&block))
      for (; next && next != meetingPoint(&block); next = meetingPoint(next))
        guards[next].push_back(block.getTerminator());
  LoopInfo loops(DominatorTree(const_cast<Function &>(kernel)));
  for (const Loop *loop : loops.getLoopsInPreorder())
    for (const Instruction &instruction : *loop->getHeader())
      if (!isa<PHINode>(instruction) && !instruction.isTerminator() && loop->getLoopPreheader() &&
          all_of(instruction.operand_values(), [&](const Value *operand) {
            return loop->isLoopInvariant(operand) || hoisted.contains(cast<Instruction>(operand));
          }))
        hoisted[&instruction] = loop->getLoopPreheader();
}

SmallVector<const Instruction *> Slicer::guardsOf(const Instruction &instruction) const {
  return guards.lookup(hoisted.lookup_or(&instruction, instruction.getParent()));
}

const BasicBlock *Slicer::meetingPoint(const BasicBlock *block) const {
  return postDominators[block]->getIDom()->getBlock();
}

void Slicer::addSliceOf(const Access &access, Slice &slice) const {
  auto addValue = [&](const Value *value) {
    if (const auto *instruction = dyn_cast_or_null<Instruction>(value))
      slice.insert(instruction);
  };
  size_t next = slice.size();
  addValue(access.pointer);
  addValue(access.length);
  slice.insert_range(guardsOf(*access.instruction));
  for (; next < slice.size(); next++) {
    const Instruction *instruction = slice[next];
    for (const Value *operand : instruction->operand_values())
      addValue(operand);
    slice.insert_range(guardsOf(*instruction));
    if (const auto *phi = dyn_cast<PHINode>(instruction))
      for (const BasicBlock *from : phi->blocks())
        slice.insert(from->getTerminator());
  }
}

} // namespace gridsplit
