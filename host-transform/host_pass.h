// gridsplit-host: sends a module's CUDA calls to the runtime.
#pragma once

#include <llvm-c/Types.h>

/// clang has no __managed__, so gridsplit-cc's header marks such variables with a section.
#define GS_MANAGED_SECTION ".gridsplit_managed"

#ifdef __cplusplus
extern "C" {
#endif

void gs_host_pass(LLVMModuleRef module);

/// gridsplit-cc replaces the embedded device code by more, so ASan must not fence it in.
void gs_shield_device_code(LLVMModuleRef module);

/// Makes the host's uses of each managed variable ask the runtime where it is.
void gs_redirect_managed_variables(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
