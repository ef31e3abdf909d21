#include "host-transform/host_pass.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace {

/// The variable's address in managed memory, worked out at the top of `function`.
Value *managedAddress(GlobalVariable &shadow, Function &function) {
  IRBuilder<> builder(&*function.getEntryBlock().getFirstInsertionPt());
  Type *pointer = builder.getPtrTy();
  Value *address = builder.CreateAlloca(pointer);
  // With no GPU the call fails, and the program gets to say so.
  builder.CreateStore(&shadow, address);
  builder.CreateCall(function.getParent()->getOrInsertFunction(
                         "cudaGetSymbolAddress", builder.getInt32Ty(), pointer, pointer),
                     {address, &shadow});
  return builder.CreateLoad(pointer, address);
}

void redirect(GlobalVariable &shadow) {
  convertUsersOfConstantsToInstructions({&shadow});
  DenseMap<Function *, Value *> addresses;
  for (Use *use : to_vector(make_pointer_range(shadow.uses()))) {
    auto *user = dyn_cast<Instruction>(use->getUser());
    if (!user) {
      shadow.getContext().emitError("gridsplit: the address of the managed variable '" +
                                    shadow.getName() + "' is not known before the program runs");
      return;
    }
    Function *function = user->getFunction();
    if (function->getName().starts_with("__cuda_register_globals"))
      continue;
    Value *&address = addresses[function];
    if (!address)
      address = managedAddress(shadow, *function);
    use->set(address);
  }
}

} // namespace

void gs_redirect_managed_variables(LLVMModuleRef module) {
  for (GlobalVariable &variable : unwrap(module)->globals())
    if (variable.getSection() == GS_MANAGED_SECTION)
      redirect(variable);
}
