// What generated kernels have in common. sequence.c launches them.
#pragma once

// `in` and `out` point to the middle of regions that do not overlap, perhaps of one buffer.
// `table` holds a permutation of 0 to 1023, and then 1024 rising offsets.
// `rows` points to four arrays of 4096 words.
#define KERNEL(name)                                                                               \
  extern "C" __global__ void name(const unsigned *in, unsigned *out, const int *table,             \
                                  unsigned *totals, float *reals, unsigned *const *rows,           \
                                  size_t address_of_in, int n, int m, int p, unsigned big)

__device__ unsigned flag, total;
__constant__ int shift;

struct Record {
  unsigned first;
  unsigned short low, high;
  unsigned last;
};

__device__ __noinline__ unsigned fetch(const unsigned *from, int index) {
  return from[index];
}

template <typename Body> __device__ void each_of(int count, Body body) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    body(i);
}

__device__ inline unsigned load_by_ptx(const unsigned *from) {
  unsigned value;
  asm("ld.global.nc.u32 %0, [%1];" : "=r"(value) : "l"(from));
  return value;
}
