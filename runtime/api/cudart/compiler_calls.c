// The calls that clang and nvcc put into a program: registration, and the halves of <<< >>>.
#include "runtime/api/cudart/registry.h"
#include "runtime/api/cudart/thread.h"

#include <vector_types.h>

// A launch's arguments can launch kernels themselves.
enum { DEEPEST_LAUNCH = 16 };

typedef struct configuration {
  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
} configuration;

static _Thread_local configuration pending[DEEPEST_LAUNCH];
static _Thread_local int depth;

unsigned gridsplit___cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                               cudaStream_t stream) {
  if (depth == DEEPEST_LAUNCH)
    return gs_thread_result(CUDA_ERROR_OUT_OF_MEMORY);
  pending[depth++] = (configuration){grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t gridsplit___cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                                 cudaStream_t *stream) {
  configuration top = depth ? pending[depth - 1] : (configuration){0};
  *grid = top.grid;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  *stream = top.stream;
  return depth ? (depth--, cudaSuccess) : gs_thread_result((CUresult)cudaErrorMissingConfiguration);
}

// nvcc keeps the handle for good, so it must not depend on a context.
cudaError_t gridsplit___cudaGetKernel(cudaKernel_t *kernel, const void *host) {
  *kernel = (cudaKernel_t)host;
  return cudaSuccess;
}

void **gridsplit___cudaRegisterFatBinary(void *wrapper) {
  return gs_register_code(wrapper);
}

void gridsplit___cudaRegisterFatBinaryEnd(void **handle) {
  (void)handle;
}

void gridsplit___cudaUnregisterFatBinary(void **handle) {
  gs_unregister_code(handle);
}

// The compilers pass more arguments to these three, which the module itself also knows.
void gridsplit___cudaRegisterFunction(void **handle, const void *host, const char *unused,
                                      const char *name) {
  (void)unused;
  gs_register_symbol(handle, host, name, true);
}

void gridsplit___cudaRegisterVar(void **handle, const void *host, const char *unused,
                                 const char *name) {
  (void)unused;
  gs_register_symbol(handle, host, name, false);
}

void gridsplit___cudaRegisterManagedVar(void **handle, void **pointer, const char *unused,
                                        const char *name) {
  (void)unused;
  gs_register_managed(handle, pointer, name);
}

void gridsplit___cudaRegisterHostVar(void **handle) {
  (void)handle;
}

char gridsplit___cudaInitModule(void **handle) {
  CUresult result = gs_thread_bind();
  return (char)(gs_thread_result(result == CUDA_SUCCESS ? gs_load_managed(handle) : result) ==
                cudaSuccess);
}
