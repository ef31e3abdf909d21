#include "passes/part_function.h"

#include "passes/effects.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace gridsplit {

namespace {
/// In the order of gs_part_arguments.
constexpr std::array<Intrinsic::ID, 6> gridRegisters = {
    Intrinsic::nvvm_read_ptx_sreg_ctaid_x,  Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
    Intrinsic::nvvm_read_ptx_sreg_ctaid_z,  Intrinsic::nvvm_read_ptx_sreg_nctaid_x,
    Intrinsic::nvvm_read_ptx_sreg_nctaid_y, Intrinsic::nvvm_read_ptx_sreg_nctaid_z};

void placeInGrid(CallInst &call, Argument *place) {
  const auto *which = find(gridRegisters, call.getIntrinsicID());
  if (which == gridRegisters.end())
    return;
  auto index = static_cast<unsigned>(which - gridRegisters.begin());
  Argument *argument = place + index;
  // The optimiser knows these limits of the registers, and the part should lose nothing.
  argument->addAttr(Attribute::get(
      call.getContext(), Attribute::Range,
      ConstantRange(APInt(32, index / 3), APInt(32, index % 3 ? 1U << 16 : 1U << 31))));
  IRBuilder<> builder(&call);
  call.replaceAllUsesWith(
      index < 3 ? builder.CreateAdd(builder.Insert(call.clone()), argument, "", true, true)
                : argument);
  call.eraseFromParent();
}

void translate(Use &pointer, Argument *window) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(pointer.get(), objects, nullptr, 0);
  if (all_of(objects, [](const Value *object) {
        const auto *argument = dyn_cast<Argument>(object);
        return isShared(*object) || isa<AllocaInst, GlobalVariable>(object) ||
               (argument && argument->hasByValAttr());
      }))
    return;
  IRBuilder<> builder(cast<Instruction>(pointer.getUser()));
  Value *address = builder.CreatePtrToInt(pointer.get(), builder.getInt64Ty());
  Value *isInside = builder.CreateICmpULT(builder.CreateSub(address, window), window + 1);
  pointer.set(builder.CreatePtrAdd(
      pointer.get(), builder.CreateSelect(isInside, window + 2, builder.getInt64(0))));
}

void translateAccess(Instruction &instruction, Argument *window) {
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(instruction))
    translate(instruction.getOperandUse(0), window);
  if (isa<StoreInst, MemTransferInst>(instruction))
    translate(instruction.getOperandUse(1), window);
}
} // namespace

bool isGridRegister(Intrinsic::ID intrinsic) {
  return is_contained(gridRegisters, intrinsic);
}

Function *cloneAsPart(const Function &kernel, Module &module, const Twine &name, PartKind kind,
                      ValueToValueMapTy &copies) {
  LLVMContext &context = module.getContext();
  SmallVector<Type *> types(kernel.getFunctionType()->params());
  types.append(gridRegisters.size(), Type::getInt32Ty(context));
  types.append(static_cast<size_t>(kind) - gridRegisters.size(), Type::getInt64Ty(context));
  Function *part = Function::Create(FunctionType::get(kernel.getReturnType(), types, false),
                                    Function::ExternalLinkage, name, module);
  for (const Argument &argument : kernel.args())
    copies[&argument] = part->getArg(argument.getArgNo());
  SmallVector<ReturnInst *> returns;
  CloneFunctionInto(part, &kernel, copies,
                    kernel.getParent() == &module ? CloneFunctionChangeType::LocalChangesOnly
                                                  : CloneFunctionChangeType::ClonedModule,
                    returns);
  // The optimiser may have found that the kernel reaches only what its pointer arguments do.
  if (kind != PartKind::Placed)
    part->removeFnAttr(Attribute::Memory);
  return part;
}

void finishPart(Function &part, PartKind kind) {
  Argument *place = part.arg_end() - static_cast<int>(kind);
  for (Instruction &instruction : make_early_inc_range(instructions(part))) {
    if (kind != PartKind::Placed)
      translateAccess(instruction, place + gridRegisters.size());
    if (auto *call = dyn_cast<CallInst>(&instruction))
      placeInGrid(*call, place);
  }
}

} // namespace gridsplit
