// expect: correct
// An atomicAdd histogram accumulates onto non-zero bins, and atomicMin and atomicMax find the
// range.
#include "check.h"
#include <algorithm>

__global__ void histogram(const int *data, int *bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    atomicAdd(&bins[data[i] % 61], 1);
}

__global__ void reweight(int *data, const int *bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    data[i] += bins[data[i] % 61];
}

__global__ void extrema(const int *data, int *range, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  atomicMin(&range[0], data[i]);
  atomicMax(&range[1], -data[i]);
}

int main() {
  const int n = 20011, blocks = (n + 255) / 256;
  auto h = filled<int>(n, 23, 1000000), hbins = filled<int>(61, 24, 500);
  std::vector<int> hrange = {1 << 30, -(1 << 30)};
  int *data;
  CHECK(cudaMalloc(&data, h.size() * sizeof(int)));
  CHECK(cudaMemcpy(data, h.data(), h.size() * sizeof(int), cudaMemcpyHostToDevice));
  int *bins;
  CHECK(cudaMalloc(&bins, hbins.size() * sizeof(int)));
  CHECK(cudaMemcpy(bins, hbins.data(), hbins.size() * sizeof(int), cudaMemcpyHostToDevice));
  int *range;
  CHECK(cudaMalloc(&range, hrange.size() * sizeof(int)));
  CHECK(cudaMemcpy(range, hrange.data(), hrange.size() * sizeof(int), cudaMemcpyHostToDevice));
  for (int step = 0; step < 2; step++) {
    histogram<<<blocks, 256>>>(data, bins, n);
    reweight<<<blocks, 256>>>(data, bins, n);
    for (int v : h)
      hbins[v % 61]++;
    for (int &v : h)
      v += hbins[v % 61];
  }
  extrema<<<blocks, 256>>>(data, range, n);
  for (int v : h)
    hrange = {std::min(hrange[0], v), std::max(hrange[1], -v)};
  std::vector<int> got_bins(hbins.size());
  CHECK(cudaMemcpy(got_bins.data(), bins, hbins.size() * sizeof(int), cudaMemcpyDeviceToHost));
  compare("bins", got_bins.data(), hbins.data(), hbins.size());
  std::vector<int> got_range(hrange.size());
  CHECK(cudaMemcpy(got_range.data(), range, hrange.size() * sizeof(int), cudaMemcpyDeviceToHost));
  compare("range", got_range.data(), hrange.data(), hrange.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
