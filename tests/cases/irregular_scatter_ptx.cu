// expect: correct
// A permutation scatter alternates with a kernel that adds a block number read by inline PTX.
#include "check.h"

__global__ void scatter(const int *in, const int *where, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[where[i]] = in[i];
}

__global__ void stamp(const int *in, int *out, int n) {
  unsigned block;
  asm("mov.u32 %0, %%ctaid.x;" : "=r"(block));
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = in[i] + 1000 * block;
}

int main() {
  const int n = 8009;
  auto ha = filled<int>(n, 22, 1000);
  std::vector<int> hwhere(n), hb(n);
  for (int i = 0; i < n; i++)
    hwhere[i] = (i * 3571 + 11) % n;
  int *a;
  CHECK(cudaMalloc(&a, ha.size() * sizeof(int)));
  CHECK(cudaMemcpy(a, ha.data(), ha.size() * sizeof(int), cudaMemcpyHostToDevice));
  int *where;
  CHECK(cudaMalloc(&where, hwhere.size() * sizeof(int)));
  CHECK(cudaMemcpy(where, hwhere.data(), hwhere.size() * sizeof(int), cudaMemcpyHostToDevice));
  int *b;
  CHECK(cudaMalloc(&b, n * sizeof(int)));
  for (int step = 0; step < 3; step++) {
    scatter<<<(n + 127) / 128, 128>>>(a, where, b, n);
    stamp<<<(n + 127) / 128, 128>>>(b, a, n);
    for (int i = 0; i < n; i++)
      hb[hwhere[i]] = ha[i];
    for (int i = 0; i < n; i++)
      ha[i] = hb[i] + 1000 * (i / 128);
  }
  std::vector<int> got_a(ha.size());
  CHECK(cudaMemcpy(got_a.data(), a, ha.size() * sizeof(int), cudaMemcpyDeviceToHost));
  compare("a", got_a.data(), ha.data(), ha.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
