// expect: split
// Three arrays lie inside one allocation, and an unsigned i - 1 wraps at zero behind a guard.
#include "check.h"

__global__ void difference(const unsigned *in, unsigned *out, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  unsigned left = i - 1;
  out[i] = 3 * in[i] - (left < n ? in[left] : 0);
}

int main() {
  const int n = 6007, start[3] = {5, 5 + n, 18 + 2 * n};
  auto h = filled<unsigned>(3 * n + 29, 14, 1000);
  unsigned *pool;
  CHECK(cudaMalloc(&pool, h.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(pool, h.data(), h.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  for (int step = 0; step < 5; step++) {
    int from = start[step % 3], to = start[(step + 1) % 3];
    difference<<<(n + 127) / 128, 128>>>(pool + from, pool + to, n);
    for (int i = 0; i < n; i++)
      h[to + i] = 3 * h[from + i] - (i > 0 ? h[from + i - 1] : 0);
  }
  std::vector<unsigned> got_pool(h.size());
  CHECK(cudaMemcpy(got_pool.data(), pool, h.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("pool", got_pool.data(), h.data(), h.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
