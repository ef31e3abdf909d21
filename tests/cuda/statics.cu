// Static device variables under -rdc, which the host names only after a kernel has.
#include <cstdio>

static __constant__ int in[64];
namespace {
__device__ int out[64];
}

static __global__ void add_one() {
  out[blockIdx.x] = in[blockIdx.x] + 1;
}

int main() {
  int values[64] = {};
  values[63] = 5;
  cudaMemcpyToSymbol(in, values, sizeof values);
  add_one<<<64, 1>>>();
  cudaMemcpyFromSymbol(values, out, sizeof values);
  puts(values[0] == 1 && values[63] == 6 ? "PASS" : "FAIL");
}
