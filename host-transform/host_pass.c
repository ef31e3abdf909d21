#include "host-transform/host_pass.h"

#include "support/multi_gpu.h"

#include <llvm-c/Core.h>
#include <string.h>

#define PREFIX "gridsplit_"

static const char *const replacements[] = {
#define GS_DRIVER_NAME(name) PREFIX #name,
#include "driver_names.def"
#define GS_RUNTIME_NAME(name) PREFIX #name,
#include "runtime_names.def"
};

// Renaming the declaration catches calls, stored addresses and table entries alike.
static void replace_calls(LLVMModuleRef module) {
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

static void announce_multi_gpu_calls(LLVMModuleRef module) {
  static const char constructor[] = ".pushsection .init_array.00100, \"aw\"\n.balign 8\n"
                                    ".quad gridsplit_uses_several_gpus\n.popsection";
  size_t length = 0;
  LLVMValueRef function = LLVMGetFirstFunction(module);
  while (function && !(LLVMIsDeclaration(function) &&
                       gs_is_multi_gpu_call(LLVMGetValueName2(function, &length))))
    function = LLVMGetNextFunction(function);
  if (function)
    LLVMAppendModuleInlineAsm(module, constructor, strlen(constructor));
}

static bool carries_stubs(LLVMModuleRef module) {
  size_t length = 0;
  return strstr(LLVMGetModuleInlineAsm(module, &length), "GRIDSPLIT_RUNTIME_STUBS");
}

void gs_host_pass(LLVMModuleRef module) {
  gs_shield_device_code(module);
  gs_redirect_managed_variables(module);
  announce_multi_gpu_calls(module);
  // Such an object defines CUDA's names itself, and must link without the runtime.
  if (!carries_stubs(module))
    replace_calls(module);
}
