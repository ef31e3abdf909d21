#include "passes/tuning.h"

#include "passes/kernel_module.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Scalar/LoopVersioningLICM.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gridsplit {

namespace {
cl::opt<bool> isLinked("gridsplit-linked", cl::desc("No other device code calls this module's"));

/// ptxas unrolls a loop, and batches its loads, only if it ends in a branch back on a condition.
/// LLVM prefers to branch out on one, and cannot turn a branch round once it is PTX.
PreservedAnalyses branchBack(Function &function, FunctionAnalysisManager &analyses) {
  for (Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    BasicBlock *latch = loop->getLoopLatch();
    auto *branch = latch ? dyn_cast<BranchInst>(latch->getTerminator()) : nullptr;
    if (branch && branch->isConditional() && branch->getSuccessor(0) != loop->getHeader()) {
      IRBuilder<> builder(branch);
      InvertBranch(branch, builder);
    }
  }
  return PreservedAnalyses::none();
}

/// LLVM widens an index that cannot be negative with zeros. The back end then no longer moves its
/// constant into the access, though the sum is known not to overflow with a sign.
PreservedAnalyses widenWithSign(Function &function, FunctionAnalysisManager &) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    Value *sum = nullptr;
    if (match(&instruction, m_NNegZExt(m_Value(sum))) &&
        (match(sum, m_NSWAdd(m_Value(), m_ConstantInt())) ||
         match(sum, m_NSWSub(m_ConstantInt(), m_Value()))) &&
        all_of(instruction.users(), IsaPred<GetElementPtrInst>)) {
      instruction.replaceAllUsesWith(
          IRBuilder<>(&instruction).CreateSExt(sum, instruction.getType()));
      instruction.eraseFromParent();
    }
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

/// ptxas gives the uniform register of `blockIdx * blockDim` to whichever is read first. The size
/// gets there much sooner than the index.
PreservedAnalyses readSizesFirst(Function &function, FunctionAnalysisManager &) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
      if (call->getCalledFunction()->getName().starts_with("llvm.nvvm.read.ptx.sreg.ntid."))
        instruction.moveBefore(function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

/// LLVM first hoists what does not change out of a loop, even from rare branches. Once the loop is
/// unrolled, those values only take up registers. So `#pragma unroll` is obeyed before that.
PreservedAnalyses unrollOnRequest(Function &function, FunctionAnalysisManager &analyses) {
  if (none_of(analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder(),
              [](const Loop *loop) { return hasUnrollTransformation(loop) == TM_ForcedByUser; }))
    return PreservedAnalyses::all();
  return createFunctionToLoopPassAdaptor(LoopFullUnrollPass(3, true)).run(function, analyses);
}

/// Whether the loop stores to one place in every trip. Its other accesses must be made in every
/// trip too, with no choice of address. Then their ranges lie inside buffers, so where the buffers
/// are cannot decide which copy of the loop runs, and how it rounds.
bool accumulatesInMemory(const Loop &loop, const DominatorTree &tree, ScalarEvolution &evolution) {
  const BasicBlock *latch = loop.getLoopLatch();
  if (!loop.isInnermost() || !latch || loop.getExitingBlock() != latch)
    return false;
  bool accumulates = false;
  for (BasicBlock *block : loop.blocks())
    for (Instruction &instruction : *block) {
      if (instruction.mayReadOrWriteMemory() && !tree.dominates(block, latch))
        return false;
      Value *pointer = getLoadStorePointerOperand(&instruction);
      if (pointer && evolution.getLoopDisposition(evolution.getSCEV(pointer), &loop) ==
                         ScalarEvolution::LoopVariant)
        return false;
      const auto *store = dyn_cast<StoreInst>(&instruction);
      accumulates |= store && loop.isLoopInvariant(store->getPointerOperand());
    }
  return accumulates;
}

/// The test for overlap holds for one run of its loop, but LLVM marks the accesses as apart for
/// good. That is false between two trips of an outer loop, which unrolling then puts side by side.
void forgetOverlapTests(Function &function) {
  for (Instruction &instruction : instructions(function))
    for (unsigned kind : {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias})
      if (const MDNode *scopes = instruction.getMetadata(kind)) {
        SmallVector<Metadata *> kept(scopes->operands());
        erase_if(kept, [](const Metadata *scope) {
          const MDNode *domain = AliasScopeNode(cast<MDNode>(scope)).getDomain();
          return domain->getNumOperands() > 1 && domain->getOperand(1).equalsStr("LVerDomain");
        });
        instruction.setMetadata(kind,
                                kept.empty() ? nullptr : MDNode::get(function.getContext(), kept));
      }
}

/// In `c[i] += a[k] * b[k]`, each load must wait for the last store, since the arrays may overlap.
/// A copy of the loop, behind a test that they do not, keeps the sum in a register.
PreservedAnalyses keepSumsInRegisters(Function &function, FunctionAnalysisManager &analyses) {
  const DominatorTree &tree = analyses.getResult<DominatorTreeAnalysis>(function);
  auto loops = analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder();
  ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  auto others = make_filter_range(
      loops, [&](Loop *loop) { return !accumulatesInMemory(*loop, tree, evolution); });
  if (range_size(others) == loops.size())
    return PreservedAnalyses::all();
  for (Loop *loop : others)
    addStringMetadataToLoop(loop, "llvm.loop.licm_versioning.disable", 1);
  FunctionPassManager passes;
  passes.addPass(createFunctionToLoopPassAdaptor(LoopVersioningLICMPass()));
  passes.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), true));
  passes.run(function, analyses);
  forgetOverlapTests(function);
  return PreservedAnalyses::none();
}

/// Once it knows all callers of a function, LLVM inlines it into its only one however large it is.
struct HideFunctions : PassInfoMixin<HideFunctions> {
  static PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    if (!isLinked || !module.getTargetTriple().isNVPTX())
      return PreservedAnalyses::all();
    for (Function &function : module)
      if (!function.isDeclarationForLinker() && !isKernel(function)) {
        function.setLinkage(Function::InternalLinkage);
        function.setComdat(nullptr);
      }
    return PreservedAnalyses::none();
  }
};

struct OnDevice : PassInfoMixin<OnDevice> {
  PreservedAnalyses (*transform)(Function &, FunctionAnalysisManager &);

  PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) const {
    return function.getParent()->getTargetTriple().isNVPTX() ? transform(function, analyses)
                                                             : PreservedAnalyses::all();
  }
};

/// A callback that adds the step to a module's pipeline.
auto adding(OnDevice step) {
  return [step](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase) {
    passes.addPass(createModuleToFunctionPassAdaptor(OnDevice(step)));
  };
}
} // namespace

void registerTuning(PassBuilder &builder) {
  builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase) {
        passes.addPass(HideFunctions());
      });
  builder.registerPipelineEarlySimplificationEPCallback(adding({{}, shareAddresses}));
  builder.registerPeepholeEPCallback([](FunctionPassManager &passes, OptimizationLevel) {
    passes.addPass(OnDevice{{}, unrollOnRequest});
    passes.addPass(OnDevice{{}, shareAddresses});
  });
  builder.registerOptimizerEarlyEPCallback(adding({{}, keepSumsInRegisters}));
  builder.registerOptimizerLastEPCallback(adding({{}, widenWithSign}));
  builder.registerOptimizerLastEPCallback(adding({{}, branchBack}));
  builder.registerOptimizerLastEPCallback(adding({{}, readSizesFirst}));
}

} // namespace gridsplit
