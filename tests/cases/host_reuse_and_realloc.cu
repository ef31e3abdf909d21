// expect: split
// Host sources are overwritten right after cudaMemcpyDefault, and device buffers are freed and
// remade.
#include "check.h"
#include <algorithm>
#include <cstring>

__global__ void accumulate(unsigned *sum, const unsigned *in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    sum[i] = 5 * sum[i] + in[n - 1 - i];
}

int main() {
  const int most = 30011;
  auto want = filled<unsigned>(most, 31, 1000);
  unsigned *sum;
  CHECK(cudaMalloc(&sum, want.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(sum, want.data(), want.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  unsigned *pinned;
  CHECK(cudaMallocHost(&pinned, most * sizeof(unsigned)));
  int round = 0;
  for (int n : {most, most, 7001, 19997}) {
    auto pageable = filled<unsigned>(n, 32 + round, 1000);
    for (int i = 0; i < n; i++)
      want[i] = 5 * want[i] + pageable[n - 1 - i];
    std::copy(pageable.begin(), pageable.end(), pinned);
    unsigned *source = round++ % 2 ? pinned : pageable.data();
    unsigned *in;
    CHECK(cudaMalloc(&in, n * sizeof(unsigned)));
    CHECK(cudaMemcpy(in, source, n * sizeof(unsigned), cudaMemcpyDefault));
    memset(source, 0xff, n * sizeof(unsigned));
    accumulate<<<(n + 255) / 256, 256>>>(sum, in, n);
    CHECK(cudaStreamSynchronize(0));
    CHECK(cudaFree(in));
  }
  CHECK(cudaMemcpy(pinned, sum, most * sizeof(unsigned), cudaMemcpyDefault));
  compare("sum", pinned, want.data(), most);
  CHECK(cudaFreeHost(pinned));
  CHECK(cudaGetLastError());
  puts("PASS");
}
