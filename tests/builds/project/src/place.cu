__constant__ int factor = FACTOR;

__device__ int place() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

// Its name is also that of a kernel in another file.
#ifdef __CUDACC_RDC__
static __global__ void kernel(const int *, int *out, int) {
  *out = 0;
}
void (*other_kernel)(const int *, int *, int) = kernel;
#endif
