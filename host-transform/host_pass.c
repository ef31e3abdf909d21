#include "host-transform/host_pass.h"

#include "support/array.h"

#include <llvm-c/Core.h>
#include <string.h>

#define PREFIX "gridsplit_"

static const char *const replacements[] = {
#define GS_DRIVER_NAME(name) PREFIX #name,
#include "driver_names.def"
};

// Renaming the declaration catches calls, stored addresses and table entries alike.
void gs_host_pass(LLVMModuleRef module) {
  for (size_t i = 0; i < GS_COUNT(replacements); i++) {
    const char *replacement = replacements[i];
    LLVMValueRef original = LLVMGetNamedFunction(module, replacement + strlen(PREFIX));
    if (!original || !LLVMIsDeclaration(original))
      continue;
    LLVMValueRef existing = LLVMGetNamedFunction(module, replacement);
    if (existing) {
      LLVMReplaceAllUsesWith(original, existing);
      LLVMDeleteFunction(original);
    } else {
      LLVMSetValueName2(original, replacement, strlen(replacement));
    }
  }
}
