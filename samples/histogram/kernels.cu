#include "histogram.h"

/// The values are in [0, 1).
extern "C" __global__ void count_values(const float *values, int n, unsigned *bins) {
  __shared__ unsigned own[BINS];
  for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
    own[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&own[static_cast<int>(values[i] * BINS)], 1);
  __syncthreads();
  for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
    atomicAdd(&bins[bin], own[bin]);
}
