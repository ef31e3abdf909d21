// Preloaded into a program that leaves its context open, and may not look at every error.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdio.h>

__attribute__((destructor)) static void finish(void) {
  if (cudaPeekAtLastError() != cudaSuccess)
    fprintf(stderr, "a call failed: %s\n", cudaGetErrorName(cudaPeekAtLastError()));
  while (cuDevicePrimaryCtxRelease(0) == CUDA_SUCCESS) {
  }
}
