#include "launch.cuh"
#include "scale.h"

#if !defined(__NVCC__) || __CUDACC_VER_MAJOR__ < 13
#error "the compiler should say that it is nvcc"
#endif

#ifdef __CUDACC_RDC__
extern __constant__ int factor;
__device__ int place();
#else
#include "place.cu"
#endif

static __global__ void kernel(const int *in, int *out, int count) {
  register int i = place();
  if (i < count)
    out[count - 1 - i] = factor * in[i];
}

void scale(const int *in, int *out, int count) {
  int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
  threads++;
#ifdef _OPENMP
  assert(threads == 3);
#endif
  launch(kernel, in, out, min(count, size_t{1} << 20));
  assert(isfinite(1.0F * count));
  cudaThreadSynchronize();
}
