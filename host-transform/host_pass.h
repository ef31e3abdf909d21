// gridsplit-host: sends a module's Driver API calls to the runtime.
#pragma once

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

void gs_host_pass(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
