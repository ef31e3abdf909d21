// expect: split
// Periodic and clamped 1D neighbours are read at a distance that grows to many blocks.
#include "check.h"
#include <algorithm>

__global__ void ring(const unsigned *in, unsigned *out, int n, int reach) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = in[(i + n - reach) % n] + 3 * in[(i + reach) % n];
}

__global__ void clamped(const unsigned *in, unsigned *out, int n, int reach) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = 5 * in[max(i - reach, 0)] + in[i] + 7 * in[min(i + reach, n - 1)];
}

int main() {
  const int n = 10007;
  auto ha = filled<unsigned>(n, 3, 1000);
  std::vector<unsigned> hb(n);
  unsigned *a;
  CHECK(cudaMalloc(&a, ha.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(a, ha.data(), ha.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  unsigned *b;
  CHECK(cudaMalloc(&b, n * sizeof(unsigned)));
  for (int reach : {1, 130, 6001}) {
    ring<<<(n + 127) / 128, 128>>>(a, b, n, reach);
    clamped<<<(n + 127) / 128, 128>>>(b, a, n, reach);
    for (int i = 0; i < n; i++)
      hb[i] = ha[(i + n - reach) % n] + 3 * ha[(i + reach) % n];
    for (int i = 0; i < n; i++)
      ha[i] = 5 * hb[std::max(i - reach, 0)] + hb[i] + 7 * hb[std::min(i + reach, n - 1)];
  }
  std::vector<unsigned> got_a(ha.size());
  CHECK(cudaMemcpy(got_a.data(), a, ha.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("a", got_a.data(), ha.data(), ha.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
