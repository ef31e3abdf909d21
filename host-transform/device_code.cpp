#include "host-transform/host_pass.h"

#include <llvm/IR/Module.h>

using namespace llvm;

void gs_shield_device_code(LLVMModuleRef module) {
  GlobalValue::SanitizerMetadata unchecked;
  unchecked.NoAddress = true;
  for (GlobalVariable &variable : unwrap(module)->globals())
    if (variable.getSection() == ".nv_fatbin")
      variable.setSanitizerMetadata(unchecked);
}
