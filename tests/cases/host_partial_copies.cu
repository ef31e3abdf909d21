// expect: split
// Offset copies, an unaligned memset, and linear and 2D device copies patch buffers between
// launches.
#include "check.h"
#include <algorithm>
#include <cstring>
#include <utility>

__global__ void mix(const unsigned *in, unsigned *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = 3 * in[i] + in[n - 1 - i];
}

int main() {
  const int n = 9973;
  const size_t word = sizeof(unsigned);
  auto ha = filled<unsigned>(n, 29, 1000), patch = filled<unsigned>(3001, 30, 1000);
  std::vector<unsigned> hb(n), window(4000);
  unsigned *a;
  CHECK(cudaMalloc(&a, ha.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(a, ha.data(), ha.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  unsigned *b;
  CHECK(cudaMalloc(&b, n * sizeof(unsigned)));
  auto step = [&] {
    mix<<<(n + 127) / 128, 128>>>(a, b, n);
    for (int i = 0; i < n; i++)
      hb[i] = 3 * ha[i] + ha[n - 1 - i];
    std::swap(a, b);
    std::swap(ha, hb);
  };
  step();
  CHECK(cudaMemcpy(a + 3500, patch.data(), patch.size() * word, cudaMemcpyHostToDevice));
  std::copy(patch.begin(), patch.end(), &ha[3500]);
  step();
  CHECK(cudaMemset((char *)a + 9001, 0x5a, 14002));
  memset((char *)ha.data() + 9001, 0x5a, 14002);
  step();
  CHECK(cudaMemcpy(a + 11, b + 4400, 5100 * word, cudaMemcpyDeviceToDevice));
  memcpy(&ha[11], &hb[4400], 5100 * word);
  step();
  CHECK(
      cudaMemcpy2D(a + 7, 101 * word, b + 900, 83 * word, 29 * word, 97, cudaMemcpyDeviceToDevice));
  for (int r = 0; r < 97; r++)
    memcpy(&ha[7 + 101 * r], &hb[900 + 83 * r], 29 * word);
  step();
  CHECK(cudaMemcpy(window.data(), a + 2999, window.size() * word, cudaMemcpyDeviceToHost));
  compare("window", window.data(), &ha[2999], window.size());
  std::vector<unsigned> got_a(ha.size());
  CHECK(cudaMemcpy(got_a.data(), a, ha.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("a", got_a.data(), ha.data(), ha.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
