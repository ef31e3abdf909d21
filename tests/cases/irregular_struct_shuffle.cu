// expect: split
// Buffers arrive inside a by-value struct, and each warp sums its values with butterfly shuffles.
#include "check.h"
#include <utility>

struct Job {
  char tag;
  const unsigned *in;
  int n;
  unsigned *out;
};

__global__ void warp_mix(Job job) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned own = i < job.n ? job.in[job.n - 1 - i] : 0, sum = own;
  for (int lane = 16; lane > 0; lane /= 2)
    sum += __shfl_xor_sync(0xffffffffu, sum, lane);
  if (i < job.n)
    job.out[i] = sum + own * job.tag;
}

int main() {
  const int n = 3001;
  auto ha = filled<unsigned>(n, 21, 1000);
  unsigned *a;
  CHECK(cudaMalloc(&a, ha.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(a, ha.data(), ha.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  unsigned *b;
  CHECK(cudaMalloc(&b, n * sizeof(unsigned)));
  for (int step = 2; step < 5; step++) {
    warp_mix<<<(n + 63) / 64, 64>>>(Job{(char)step, a, n, b});
    std::vector<unsigned> sums((n + 31) / 32), hb(n);
    for (int i = 0; i < n; i++)
      sums[i / 32] += ha[n - 1 - i];
    for (int i = 0; i < n; i++)
      hb[i] = sums[i / 32] + ha[n - 1 - i] * step;
    std::swap(a, b);
    ha = hb;
  }
  std::vector<unsigned> got_a(ha.size());
  CHECK(cudaMemcpy(got_a.data(), a, ha.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("a", got_a.data(), ha.data(), ha.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
