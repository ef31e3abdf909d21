// expect: correct
// One buffer is passed as both input and output of a sweep that alternates odd and even cells.
#include "check.h"

__global__ void sweep(const unsigned *in, unsigned *out, int n, int colour) {
  int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x) + colour;
  if (i > 0 && i < n - 1)
    out[i] = in[i - 1] + 3 * in[i] + 5 * in[i + 1];
}

int main() {
  const int n = 12011, blocks = (n / 2 + 1 + 63) / 64;
  auto ha = filled<unsigned>(n, 15, 1000), hb = filled<unsigned>(n, 16, 1000);
  unsigned *a;
  CHECK(cudaMalloc(&a, ha.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(a, ha.data(), ha.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  unsigned *b;
  CHECK(cudaMalloc(&b, hb.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(b, hb.data(), hb.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  sweep<<<blocks, 64>>>(a, b, n, 0);
  for (int i = 2; i < n - 1; i += 2)
    hb[i] = ha[i - 1] + 3 * ha[i] + 5 * ha[i + 1];
  for (int step = 1; step < 7; step++) {
    sweep<<<blocks, 64>>>(b, b, n, step % 2);
    for (int i = 2 - step % 2; i < n - 1; i += 2)
      hb[i] = hb[i - 1] + 3 * hb[i] + 5 * hb[i + 1];
  }
  std::vector<unsigned> got_a(ha.size());
  CHECK(cudaMemcpy(got_a.data(), a, ha.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("a", got_a.data(), ha.data(), ha.size());
  std::vector<unsigned> got_b(hb.size());
  CHECK(cudaMemcpy(got_b.data(), b, hb.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("b", got_b.data(), hb.data(), hb.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
