// expect: split
// Per-block sums use chunks sized from gridDim and a non-inlined function that reads blockIdx.
#include "check.h"

__device__ __noinline__ int chunk_start(int chunk) {
  return blockIdx.x * chunk;
}

__global__ void block_sums(const unsigned *in, unsigned *sums, int n) {
  __shared__ unsigned part[64];
  int chunk = (n + gridDim.x - 1) / gridDim.x, begin = chunk_start(chunk);
  int end = min(begin + chunk, n);
  unsigned sum = 0;
  for (int i = begin + threadIdx.x; i < end; i += 64)
    sum += in[i];
  part[threadIdx.x] = sum;
  for (int half = 32; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      part[threadIdx.x] += part[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    sums[blockIdx.x] = part[0];
}

__global__ void add_opposite(unsigned *data, const unsigned *sums, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    data[i] += sums[gridDim.x - 1 - blockIdx.x];
}

int main() {
  const int n = 9001, blocks = 37, threads = 256, chunk = (n + blocks - 1) / blocks;
  auto h = filled<unsigned>(n, 11, 1000);
  unsigned *data;
  CHECK(cudaMalloc(&data, h.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(data, h.data(), h.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  unsigned *sums;
  CHECK(cudaMalloc(&sums, blocks * sizeof(unsigned)));
  for (int step = 0; step < 2; step++) {
    block_sums<<<blocks, 64>>>(data, sums, n);
    add_opposite<<<blocks, threads>>>(data, sums, n);
    std::vector<unsigned> hs(blocks);
    for (int i = 0; i < n; i++)
      hs[i / chunk] += h[i];
    for (int i = 0; i < n; i++)
      h[i] += hs[blocks - 1 - i / threads];
  }
  std::vector<unsigned> got_data(h.size());
  CHECK(cudaMemcpy(got_data.data(), data, h.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("data", got_data.data(), h.data(), h.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
