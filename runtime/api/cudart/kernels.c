#include "runtime/api/cudart/kernels.h"

#include "runtime/api/cudart/registry.h"
#include "support/array.h"

#include <limits.h>

#define XYZ(size) (size).x, (size).y, (size).z

static unsigned clamped(size_t bytes) {
  return (unsigned)GS_MIN(bytes, UINT_MAX);
}

CUresult gs_cudart_launch(const void *host, dim3 grid, dim3 block, void **arguments,
                          size_t shared_bytes, CUstream stream, bool cooperative) {
  CUfunction function = NULL;
  GS_TRY(gs_find_kernel(host, &function));
  if (cooperative)
    return cuLaunchCooperativeKernel(function, XYZ(grid), XYZ(block), clamped(shared_bytes), stream,
                                     arguments);
  return cuLaunchKernel(function, XYZ(grid), XYZ(block), clamped(shared_bytes), stream, arguments,
                        NULL);
}

CUresult gs_cudart_launch_with(const cudaLaunchConfig_t *configuration, const void *host,
                               void **arguments, CUstream default_stream) {
  _Static_assert(sizeof(cudaLaunchAttribute) == sizeof(CUlaunchAttribute),
                 "attributes are passed on as they are");
  if (!configuration)
    return CUDA_ERROR_INVALID_VALUE;
  CUlaunchConfig given = {XYZ(configuration->gridDim),
                          XYZ(configuration->blockDim),
                          clamped(configuration->dynamicSmemBytes),
                          configuration->stream ? configuration->stream : default_stream,
                          (CUlaunchAttribute *)configuration->attrs,
                          configuration->numAttrs};
  CUfunction function = NULL;
  GS_TRY(gs_find_kernel(host, &function));
  return cuLaunchKernelEx(&given, function, arguments, NULL);
}

CUresult gs_cudart_function_attributes(struct cudaFuncAttributes *attributes, const void *host) {
  CUfunction function = NULL;
  int of[CU_FUNC_ATTRIBUTE_MAX] = {0};
  GS_TRY(attributes ? gs_find_kernel(host, &function) : CUDA_ERROR_INVALID_VALUE);
  for (int attribute = 0; attribute < CU_FUNC_ATTRIBUTE_MAX; attribute++)
    GS_TRY(cuFuncGetAttribute(&of[attribute], attribute, function));
#define OF(name) of[CU_FUNC_ATTRIBUTE_##name]
  *attributes = (struct cudaFuncAttributes){
      .sharedSizeBytes = OF(SHARED_SIZE_BYTES),
      .constSizeBytes = OF(CONST_SIZE_BYTES),
      .localSizeBytes = OF(LOCAL_SIZE_BYTES),
      .maxThreadsPerBlock = OF(MAX_THREADS_PER_BLOCK),
      .numRegs = OF(NUM_REGS),
      .ptxVersion = OF(PTX_VERSION),
      .binaryVersion = OF(BINARY_VERSION),
      .cacheModeCA = OF(CACHE_MODE_CA),
      .maxDynamicSharedSizeBytes = OF(MAX_DYNAMIC_SHARED_SIZE_BYTES),
      .preferredShmemCarveout = OF(PREFERRED_SHARED_MEMORY_CARVEOUT),
      .clusterDimMustBeSet = OF(CLUSTER_SIZE_MUST_BE_SET),
      .requiredClusterWidth = OF(REQUIRED_CLUSTER_WIDTH),
      .requiredClusterHeight = OF(REQUIRED_CLUSTER_HEIGHT),
      .requiredClusterDepth = OF(REQUIRED_CLUSTER_DEPTH),
      .clusterSchedulingPolicyPreference = OF(CLUSTER_SCHEDULING_POLICY_PREFERENCE),
      .nonPortableClusterSizeAllowed = OF(NON_PORTABLE_CLUSTER_SIZE_ALLOWED)};
  return CUDA_SUCCESS;
}

CUresult gs_cudart_kernel_node(CUDA_KERNEL_NODE_PARAMS *node,
                               const struct cudaKernelNodeParams *given) {
  if (!given)
    return CUDA_ERROR_INVALID_VALUE;
  *node = (CUDA_KERNEL_NODE_PARAMS){NULL,
                                    XYZ(given->gridDim),
                                    XYZ(given->blockDim),
                                    given->sharedMemBytes,
                                    given->kernelParams,
                                    given->extra,
                                    NULL,
                                    NULL};
  return gs_find_kernel(given->func, &node->func);
}

CUresult gs_cudart_read_kernel_node(CUgraphNode node, struct cudaKernelNodeParams *result) {
  CUDA_KERNEL_NODE_PARAMS held = {0};
  GS_TRY(result ? cuGraphKernelNodeGetParams(node, &held) : CUDA_ERROR_INVALID_VALUE);
  *result = (struct cudaKernelNodeParams){(void *)gs_host_address_of(held.func),
                                          {held.gridDimX, held.gridDimY, held.gridDimZ},
                                          {held.blockDimX, held.blockDimY, held.blockDimZ},
                                          held.sharedMemBytes,
                                          held.kernelParams,
                                          held.extra};
  return CUDA_SUCCESS;
}
