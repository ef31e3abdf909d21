#include "passes/kernel_module.h"

#include "passes/analysis_managers.h"
#include "passes/inline_ptx.h"
#include "passes/source_names.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace gridsplit {

namespace {
constexpr unsigned mostInlinedInstructions = 200000;

std::vector<const Value *> operandsOf(const Constant &constant) {
  std::vector<const Value *> operands(constant.value_op_begin(), constant.value_op_end());
  if (const auto *function = dyn_cast<Function>(&constant))
    for (const Instruction &instruction : instructions(function))
      append_range(operands, instruction.operand_values());
  return operands;
}

std::unique_ptr<Module> extract(const Function &kernel) {
  auto reachable = reachableFrom(kernel);
  ValueToValueMapTy copies;
  auto module = CloneModule(*kernel.getParent(), copies,
                            [&](const GlobalValue *value) { return reachable.contains(value); });
  for (const GlobalValue &value : kernel.getParent()->global_values())
    if (!reachable.contains(&value))
      cast<GlobalValue>(copies[&value])->eraseFromParent();
  return module;
}

/// A load whose value goes unused still runs if it is assembly, or in a callee that stays a call.
void keepLoads(Function &function) {
  Function *keep = Intrinsic::getOrInsertDeclaration(function.getParent(), Intrinsic::sideeffect);
  for (Instruction &instruction : instructions(function))
    if (auto *load = dyn_cast<LoadInst>(&instruction);
        load && !isa<AllocaInst>(getUnderlyingObject(load->getPointerOperand(), 0)))
      CallInst::Create(keep, {}, OperandBundleDef("keeps", load), "",
                       std::next(load->getIterator()));
}

bool isRecursive(const Function &function) {
  auto reachable = reachableFrom(function);
  return any_of(function.users(), [&](const User *user) {
    const auto *call = dyn_cast<Instruction>(user);
    return call && reachable.contains(call->getFunction());
  });
}
} // namespace

bool isKernel(const Function &function) {
  return function.getCallingConv() == CallingConv::PTX_Kernel && !function.isDeclaration();
}

SetVector<const GlobalValue *> reachableFrom(const Function &root) {
  SetVector<const Constant *> constants;
  SetVector<const GlobalValue *> globals;
  constants.insert(&root);
  for (size_t next = 0; next < constants.size(); next++) {
    if (const auto *global = dyn_cast<GlobalValue>(constants[next]))
      globals.insert(global);
    for (const Value *operand : operandsOf(*constants[next]))
      if (const auto *constant = dyn_cast_or_null<Constant>(operand))
        constants.insert(constant);
  }
  return globals;
}

std::string fingerprint(const Function &kernel) {
  auto module = extract(kernel);
  StripDebugInfo(*module);
  while (!module->named_metadata_empty())
    module->eraseNamedMetadata(&*module->named_metadata_begin());
  module->setModuleIdentifier("");
  module->setSourceFileName("");
  module->setModuleInlineAsm("");
  std::string printed, code;
  raw_string_ostream(printed) << *module;
  // The order of predecessors changes when IR is written and read back.
  for (StringRef line : split(printed, '\n'))
    code += line.split("; preds =").first.str() + "\n";
  return formatv("{0:x-16}", xxh3_64bits(code));
}

void inlineCalls(Function &function, function_ref<bool(const Function &)> wanted) {
  SmallVector<CallBase *> pending;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&instruction))
      pending.push_back(call);
  DenseMap<const Function *, bool> accepted;
  for (unsigned size = 0; !pending.empty() && size < mostInlinedInstructions;) {
    CallBase *call = pending.pop_back_val();
    const Function *callee = call->getCalledFunction();
    if (!callee || callee->isDeclaration() || callee->isInterposable())
      continue;
    auto [verdict, isNew] = accepted.try_emplace(callee);
    if (isNew)
      verdict->second = wanted(*callee) && !isRecursive(*callee);
    InlineFunctionInfo inlined;
    if (verdict->second && InlineFunction(*call, inlined).isSuccess()) {
      size += callee->getInstructionCount();
      append_range(pending, inlined.InlinedCallSites);
    }
  }
}

std::unique_ptr<Module> prepareForAnalysis(const Function &kernel) {
  auto module = extract(kernel);
  Function &copy = *module->getFunction(kernel.getName());
  inlineCalls(copy, [](const Function &) { return true; });
  // Assembly that reads the grid is lifted in the partitioned kernel too, where it must round
  // alike.
  liftInlinePtx(copy, [](StringRef text) {
    return !text.contains("ctaid") || !(text.contains(".f") || text.contains(".bf"));
  });
  keepSourceNames(copy);
  // Real kernels wrap round in spite of nsw, so no simplification may rely on it.
  for (Instruction &instruction : instructions(copy))
    if (isa<OverflowingBinaryOperator>(instruction))
      instruction.dropPoisonGeneratingFlags();
  AnalysisManagers().run("sroa", copy);
  keepLoads(copy);
  AnalysisManagers().run("early-cse,simplifycfg,sroa,early-cse,instsimplify,simplifycfg,adce,"
                         "lower-switch,unreachableblockelim,loop-simplify",
                         copy);
  return module;
}

} // namespace gridsplit
