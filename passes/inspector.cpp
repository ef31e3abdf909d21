#include "passes/inspector.h"

#include "passes/kernel_module.h"
#include "passes/part_function.h"
#include "passes/probes.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace gridsplit {

namespace {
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
    end = BasicBlock::Create(module.getContext(), "", function);
  }

  void build(const Probes &probes, int stage) {
    for (const auto &[access, probe] : probes.accesses)
      if (probe.stage == stage)
        note(*access, probe.slot);
    keepOnly(probes.stages[stage - 1], probes.slicer);
    builder.SetInsertPoint(end);
    builder.SetInsertPoint(builder.CreateRetVoid());
    removeUnreachableBlocks(*function);
    finishPart(*function, PartKind::Inspecting);
    for (auto [index, largest] : extremes)
      publish(index, largest);
  }

private:
  Value *copyOf(const Value *value) { return MapValue(value, copies); }

  /// Each number of gs_probe_result is the largest that any thread has seen.
  void raise(int index, Value *value) {
    AllocaInst *&largest = extremes[index];
    if (!largest) {
      IRBuilder<> atStart(&function->getEntryBlock().front());
      largest = atStart.CreateAlloca(atStart.getInt64Ty());
      atStart.CreateStore(atStart.getInt64(0), largest);
    }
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
      ReplaceInstWithInst(cast<BasicBlock>(copyOf(&block))->getTerminator(),
                          BranchInst::Create(next ? cast<BasicBlock>(copyOf(next)) : end));
    }
  }

  void publish(int index, AllocaInst *largest) {
    Instruction *exit = &*builder.GetInsertPoint();
    Value *results = builder.CreateIntToPtr(function->arg_end() - 1,
                                            builder.getPtrTy(NVPTXAS::ADDRESS_SPACE_GLOBAL));
    Value *result = builder.CreateConstGEP1_64(builder.getInt64Ty(), results, index);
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
  // Probes are numbered by their order in this very code.
  if (fingerprint(prepared) != summary.inspector.fingerprint)
    return;
  StripDebugInfo(*module);
  Arguments arguments(prepared);
  Effects effects = findEffects(prepared, arguments);
  Probes probes(prepared, arguments, effects);
  for (int stage = 1; stage <= static_cast<int>(probes.stages.size()); stage++)
    StageBuilder(prepared, *kernel.getParent(), own(gs_summary_stage_name(&summary, stage)).get())
        .build(probes, stage);
}

} // namespace gridsplit
