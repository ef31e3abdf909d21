// The runtime API's entry points: each gives the thread a context, and notes its own error.
#include "runtime/api/front.h"
#include "runtime/api/cudart/devices.h"
#include "runtime/api/cudart/kernels.h"
#include "runtime/api/cudart/memory.h"
#include "runtime/api/cudart/registry.h"
#include "runtime/api/cudart/thread.h"
#include "runtime/api/host_functions.h"
#include "runtime/api/session.h"
#include "runtime/api/streams.h"

#include <cuda_runtime_api.h>

#define PREPARE_NOTHING CUDA_SUCCESS
#define PREPARE_INIT cuInit(0)
#define PREPARE_CONTEXT gs_thread_bind()
#define PREPARE_STREAM gs_thread_bind()
#define ENTRY(symbol, need, parameters, prologue, ...)                                             \
  cudaError_t symbol parameters {                                                                  \
    prologue;                                                                                      \
    CUresult prepared = PREPARE_##need;                                                            \
    return gs_thread_result(prepared == CUDA_SUCCESS ? (__VA_ARGS__) : prepared);                  \
  }
#define IN_STREAM(...) __VA_ARGS__

/// Runs `first`, which sets `it`, and then `second`.
#define WITH(type, first, second)                                                                  \
  __extension__({                                                                                  \
    type it;                                                                                       \
    CUresult found = first;                                                                        \
    found == CUDA_SUCCESS ? (second) : found;                                                      \
  })
#define WITH_KERNEL(call) WITH(CUfunction, gs_find_kernel(host, &it), call)
#define WITH_NODE(call) WITH(CUDA_KERNEL_NODE_PARAMS, gs_cudart_kernel_node(&it, given), call)
#define WITH_PEERS(call) WITH(peers, find_peers(&it, to_device, from_device), call)
#define UNLESS_EMPTY(call) (size ? (call) : gs_cudart_alloc_nothing(address))
#define NOW ((gs_order){STREAM, true})
#define LATER ((gs_order){STREAM, false})
#define ROWS(pitch) ((struct cudaPitchedPtr){to, pitch, 0, 0})
#define EXTENT(width, rows) ((struct cudaExtent){width, rows, 1})

typedef struct peers {
  CUcontext to, from;
} peers;

static CUresult find_peers(peers *contexts, int to, int from) {
  GS_TRY(gs_primary_context(to, &contexts->to));
  return gs_primary_context(from, &contexts->from);
}

// What nvcc's launches call, and two that only cudaProfiler.h declares.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-redundant-parentheses)
__typeof__(cudaLaunchKernel) __cudaLaunchKernel;
CUresult cuProfilerStart(void), cuProfilerStop(void);

#include "runtime/api/cudart/calls.def"

cudaError_t gridsplit_cudaGetLastError(void) {
  return gs_thread_last_error(true);
}

cudaError_t gridsplit_cudaPeekAtLastError(void) {
  return gs_thread_last_error(false);
}

const char *gridsplit_cudaGetErrorName(cudaError_t error) {
  return gs_cudart_error_name(error);
}

const char *gridsplit_cudaGetErrorString(cudaError_t error) {
  return gs_cudart_error_text(error);
}

struct cudaChannelFormatDesc gridsplit_cudaCreateChannelDesc(int x, int y, int z, int w,
                                                             enum cudaChannelFormatKind kind) {
  return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}
