#include "passes/inspector.h"

#include "passes/kernel_module.h"
#include "passes/part_function.h"
#include "passes/probes.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace gridsplit {

namespace {
// Of one thread. On bytes that the launch was going to change, a slice may never end.
constexpr uint64_t mostIterations = 1 << 20;
constexpr uint64_t iterationsBetweenLooks = 1 << 8;
constexpr StringLiteral registersInLargestBlock = "64";

class StageBuilder {
public:
  StageBuilder(const Function &prepared, Module &module, const char *name)
      : prepared(prepared), builder(module.getContext()) {
    for (const GlobalValue &value : prepared.getParent()->global_values()) {
      // What the analysis added is shared memory, which no slice reads.
      Constant *original = module.getNamedValue(value.getName());
      copies[&value] = original ? original : Constant::getNullValue(value.getType());
    }
    for (const Function &callee : *prepared.getParent())
      copies[&callee] =
          module.getOrInsertFunction(callee.getName(), callee.getFunctionType()).getCallee();
    function = cloneAsPart(prepared, module, name, PartKind::Inspecting, copies);
    // It runs with the kernel's blocks, which without launch bounds may be of any size.
    if (!function->hasFnAttribute("nvvm.maxntid") && !function->hasFnAttribute("nvvm.reqntid"))
      function->addFnAttr("nvvm.maxnreg", registersInLargestBlock);
    end = BasicBlock::Create(module.getContext(), "", function);
  }

  void build(const Probes &probes, int stage) {
    for (const auto &[access, probe] : probes.accesses)
      if (probe.stage == stage)
        note(*access, probe.slot);
    keepOnly(probes.stages[stage - 1], probes.slicer);
    builder.SetInsertPoint(end);
    Instruction *exit = builder.CreateRetVoid();
    limitLoops();
    builder.SetInsertPoint(exit);
    for (auto [index, largest] : extremes)
      publish(index, largest);
    removeUnreachableBlocks(*function);
    finishPart(*function, PartKind::Inspecting);
  }

private:
  Value *copyOf(const Value *value) { return MapValue(value, copies); }

  AllocaInst *newCounter() {
    IRBuilder<> atStart(&function->getEntryBlock().front());
    AllocaInst *counter = atStart.CreateAlloca(atStart.getInt64Ty());
    atStart.CreateStore(atStart.getInt64(0), counter);
    return counter;
  }

  Value *resultAt(int index) {
    Value *results = builder.CreateIntToPtr(function->arg_end() - 1,
                                            builder.getPtrTy(NVPTXAS::ADDRESS_SPACE_GLOBAL));
    return builder.CreateConstGEP1_64(builder.getInt64Ty(), results, index);
  }

  /// A thread that runs too long says that a probe reaches the last address, and the others follow.
  void limitLoops() {
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
    FindFunctionBackedges(*function, backEdges);
    Type *word = builder.getInt64Ty();
    Value *last = builder.getInt64(-1), *counter = newCounter();
    int signal = extremes.rbegin()->first;
    BasicBlock *giveUp = BasicBlock::Create(builder.getContext(), "", function);
    builder.SetInsertPoint(giveUp);
    raise(signal, last);
    builder.CreateBr(end);
    for (const BasicBlock *header :
         SetVector<const BasicBlock *>(from_range, make_second_range(backEdges))) {
      Instruction *first = &*const_cast<BasicBlock *>(header)->getFirstNonPHIIt();
      builder.SetInsertPoint(first);
      Value *count = builder.CreateAdd(builder.CreateLoad(word, counter), builder.getInt64(1));
      builder.CreateStore(count, counter);
      Value *looks = builder.CreateIsNull(builder.CreateAnd(count, iterationsBetweenLooks - 1));
      Instruction *goOn = SplitBlockAndInsertIfThen(looks, first, false);
      builder.SetInsertPoint(goOn);
      Value *othersGaveUp =
          builder.CreateICmpEQ(builder.CreateLoad(word, resultAt(signal), true), last);
      builder.CreateCondBr(
          builder.CreateOr(othersGaveUp,
                           builder.CreateICmpUGE(count, builder.getInt64(mostIterations))),
          giveUp, goOn->getSuccessor(0));
      goOn->eraseFromParent();
    }
  }

  /// Each number of gs_probe_result is the largest that any thread has seen.
  void raise(int index, Value *value) {
    AllocaInst *&largest = extremes[index];
    largest = largest ? largest : newCounter();
    Value *old = builder.CreateLoad(builder.getInt64Ty(), largest);
    builder.CreateStore(builder.CreateBinaryIntrinsic(Intrinsic::umax, old, value), largest);
  }

  void note(const Access &access, int slot) {
    builder.SetInsertPoint(cast<Instruction>(copyOf(access.instruction)));
    Type *word = builder.getInt64Ty();
    Value *begin = builder.CreatePtrToInt(copyOf(access.pointer), word);
    Value *size = access.length ? builder.CreateZExtOrTrunc(copyOf(access.length), word)
                                : builder.getInt64(access.size);
    Value *isEmpty = builder.CreateIsNull(size), *zero = builder.getInt64(0);
    raise(2 * slot, builder.CreateSelect(isEmpty, zero, builder.CreateNot(begin)));
    raise(2 * slot + 1, builder.CreateSelect(isEmpty, zero, builder.CreateAdd(begin, size)));
  }

  void keepOnly(const Slice &slice, const Slicer &slicer) {
    for (const Instruction &original : instructions(prepared)) {
      if (slice.contains(&original) || original.isTerminator())
        continue;
      auto *copy = cast<Instruction>(copyOf(&original));
      copy->replaceAllUsesWith(PoisonValue::get(copy->getType()));
      copy->eraseFromParent();
    }
    for (const BasicBlock &block : prepared) {
      if (slice.contains(block.getTerminator()))
        continue;
      // A phi of the slice would have kept the branches before it.
      const BasicBlock *next = slicer.meetingPoint(&block);
      auto *copy = cast<BasicBlock>(copyOf(&block));
      copy->getTerminator()->eraseFromParent();
      builder.SetInsertPoint(copy);
      builder.CreateBr(next ? cast<BasicBlock>(copyOf(next)) : end);
    }
  }

  void publish(int index, AllocaInst *largest) {
    Instruction *exit = &*builder.GetInsertPoint();
    Value *result = resultAt(index);
    Value *own = builder.CreateLoad(builder.getInt64Ty(), largest);
    // Few threads raise it, and the rest should not queue up for an atomic.
    Value *raises =
        builder.CreateICmpUGT(own, builder.CreateLoad(builder.getInt64Ty(), result, true));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(raises, exit, false));
    builder.CreateAtomicRMW(AtomicRMWInst::UMax, result, own, Align(8), AtomicOrdering::Monotonic);
    builder.SetInsertPoint(exit);
  }

  const Function &prepared;
  IRBuilder<> builder;
  ValueToValueMapTy copies;
  Function *function;
  BasicBlock *end;
  std::map<int, AllocaInst *> extremes;
};
} // namespace

void addInspector(Function &kernel, const gs_summary &summary) {
  auto module = prepareForAnalysis(kernel);
  Function &prepared = *module->getFunction(kernel.getName());
  StripDebugInfo(*module);
  Arguments arguments(prepared);
  Effects effects = findEffects(prepared, arguments);
  Probes probes(prepared, arguments, effects);
  if (inspectorFingerprint(prepared, effects, probes) != summary.inspector.fingerprint)
    return;
  for (int stage = 1; stage <= static_cast<int>(probes.stages.size()); stage++)
    StageBuilder(prepared, *kernel.getParent(), own(gs_summary_stage_name(&summary, stage)).get())
        .build(probes, stage);
}

} // namespace gridsplit
