// The runtime API's calls that name a kernel by its address on the host.
#pragma once

#include "runtime/device/driver.h"

#include <driver_types.h>
#include <vector_types.h>

CUresult gs_cudart_launch(const void *host, dim3 grid, dim3 block, void **arguments,
                          size_t shared_bytes, CUstream stream, bool cooperative);
CUresult gs_cudart_launch_with(const cudaLaunchConfig_t *configuration, const void *host,
                               void **arguments, CUstream default_stream);
CUresult gs_cudart_function_attributes(struct cudaFuncAttributes *attributes, const void *host);

/// The driver's form of a graph node's parameters.
CUresult gs_cudart_kernel_node(CUDA_KERNEL_NODE_PARAMS *node,
                               const struct cudaKernelNodeParams *given);
CUresult gs_cudart_read_kernel_node(CUgraphNode node, struct cudaKernelNodeParams *result);
