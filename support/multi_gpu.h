// The calls that mark a program as one that manages several GPUs itself.
#pragma once

#include "support/array.h"
#include "support/text.h"

static inline bool gs_is_multi_gpu_call(const char *name) {
  static const char *const calls[] = {"cudaDeviceCanAccessPeer",
                                      "cudaDeviceEnablePeerAccess",
                                      "cudaMemcpyPeer",
                                      "cudaMemcpy3DPeer",
                                      "cuDeviceCanAccessPeer",
                                      "cuCtxEnablePeerAccess",
                                      "cuMemcpyPeer",
                                      "cuMemcpy3DPeer",
                                      "cudaIpcGetMemHandle",
                                      "cuIpcGetMemHandle",
                                      "ncclComm",
                                      "cublasXt",
                                      "cufftXtSetGPUs",
                                      "cusolverMg"};
  return gs_starts_with_any(name, calls, GS_COUNT(calls));
}
