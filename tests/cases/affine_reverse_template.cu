// expect: split
// One kernel template stores through a reversed index, first with float4 and then with byte
// elements.
#include "check.h"
#include <cstdint>

template <class T> __global__ void reverse(const T *in, T *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[n - 1 - i] = in[i];
}

__global__ void narrow(const float4 *in, uint8_t *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  float4 v = in[i];
  out[i] = (uint8_t)(v.x + 2 * v.y + 3 * v.z + 4 * v.w);
}

int main() {
  const int n = 5003, kept = 4001;
  auto hf = filled<float>(4 * n, 4, 25);
  auto want = filled<uint8_t>(n, 5, 256);
  float *f;
  CHECK(cudaMalloc(&f, hf.size() * sizeof(float)));
  CHECK(cudaMemcpy(f, hf.data(), hf.size() * sizeof(float), cudaMemcpyHostToDevice));
  uint8_t *out;
  CHECK(cudaMalloc(&out, want.size() * sizeof(uint8_t)));
  CHECK(cudaMemcpy(out, want.data(), want.size() * sizeof(uint8_t), cudaMemcpyHostToDevice));
  float4 *flipped;
  CHECK(cudaMalloc(&flipped, n * sizeof(float4)));
  uint8_t *bytes;
  CHECK(cudaMalloc(&bytes, n * sizeof(uint8_t)));
  reverse<float4><<<(n + 63) / 64, 64>>>((const float4 *)f, flipped, n);
  narrow<<<(n + 95) / 96, 96>>>(flipped, bytes, n);
  reverse<uint8_t><<<(kept + 32) / 33, 33>>>(bytes, out, kept);
  for (int i = 0; i < kept; i++) {
    const float *v = &hf[4 * (n - 1 - i)];
    want[kept - 1 - i] = (uint8_t)(v[0] + 2 * v[1] + 3 * v[2] + 4 * v[3]);
  }
  std::vector<uint8_t> got_out(want.size());
  CHECK(cudaMemcpy(got_out.data(), out, want.size() * sizeof(uint8_t), cudaMemcpyDeviceToHost));
  compare("out", got_out.data(), want.data(), want.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
