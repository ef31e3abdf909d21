#include "passes/inline_ptx.h"

#include "passes/ptx_statement.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace gridsplit {

namespace {
std::string operandName(size_t index) {
  return "$" + std::to_string(index);
}

/// Outputs are numbered first. An input that is tied to one gives it its starting value.
void bindInputs(PtxState &state, CallInst &call) {
  unsigned next = 0;
  for (auto [index, constraint] :
       enumerate(cast<InlineAsm>(call.getCalledOperand())->ParseConstraints())) {
    if (constraint.Type != InlineAsm::isInput)
      continue;
    size_t tied = index;
    to_integer(constraint.Codes.front(), tied);
    state.registers[operandName(tied)] = call.getArgOperand(next++);
  }
}

/// Null if some output was never written.
Value *collectOutputs(PtxState &state, Type *type) {
  auto output = [&](size_t index, Type *wanted) -> Value * {
    Value *value = state.registers.lookup(operandName(index));
    return value ? reinterpret(state.builder, value, wanted) : nullptr;
  };
  if (!type->isStructTy())
    return output(0, type);
  Value *all = PoisonValue::get(type);
  for (auto [index, member] : enumerate(type->subtypes())) {
    Value *value = output(index, member);
    if (!value)
      return nullptr;
    all = state.builder.CreateInsertValue(all, value, index);
  }
  return all;
}

/// Cooperative groups asks where the shared memory is that newer GPUs set aside for it.
bool liftReservedMemory(CallInst &call) {
  constexpr int bytes = 1024;
  StringRef text = assemblyOf(call);
  if (!text.contains("%reserved_smem_offset_1;") || !text.contains("cvta.shared") ||
      text.contains('['))
    return false;
  Module &module = *call.getModule();
  IRBuilder<> builder(&call);
  Type *type = ArrayType::get(builder.getInt64Ty(), bytes / 8);
  Constant *memory = module.getOrInsertGlobal("gridsplit.reserved", type, [&] {
    return new GlobalVariable(module, type, false, GlobalValue::InternalLinkage,
                              Constant::getNullValue(type), "gridsplit.reserved", nullptr,
                              GlobalValue::NotThreadLocal, NVPTXAS::ADDRESS_SPACE_SHARED);
  });
  call.replaceAllUsesWith(builder.CreatePtrToInt(
      builder.CreateAddrSpaceCast(memory, builder.getPtrTy()), call.getType()));
  call.eraseFromParent();
  return true;
}

void lift(CallInst &call) {
  Instruction *before = call.getPrevNode();
  IRBuilder<> builder(&call);
  PtxState state{builder, {}};
  bindInputs(state, call);
  bool understood = all_of(split(assemblyOf(call), ';'), [&](StringRef statement) {
    statement = statement.ltrim("{} \t\r\n").rtrim();
    return statement.empty() || statement.starts_with(".reg") || runPtxStatement(state, statement);
  });
  Value *result =
      understood && !call.getType()->isVoidTy() ? collectOutputs(state, call.getType()) : nullptr;
  if (result || (understood && call.getType()->isVoidTy())) {
    if (result)
      call.replaceAllUsesWith(result);
    call.eraseFromParent();
    return;
  }
  while (call.getPrevNode() != before)
    call.getPrevNode()->eraseFromParent();
}
} // namespace

StringRef assemblyOf(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->isInlineAsm()
             ? StringRef(cast<InlineAsm>(call->getCalledOperand())->getAsmString())
             : "";
}

void liftInlinePtx(Function &function, function_ref<bool(StringRef)> wanted) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call && call->isInlineAsm() && wanted(assemblyOf(*call)) && !liftReservedMemory(*call))
      lift(*call);
}

} // namespace gridsplit
