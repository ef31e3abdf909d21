// expect: split
// In-place elimination takes a new pivot on each launch and updates a shrinking lower triangle.
#include "check.h"

__global__ void eliminate(unsigned *m, int n, int k) {
  int c = k + 1 + blockIdx.x * blockDim.x + threadIdx.x;
  int r = k + 1 + blockIdx.y * blockDim.y + threadIdx.y;
  if (r < n && c <= r)
    m[r * n + c] -= m[r * n + k] * m[c * n + k];
}

int main() {
  const int n = 157;
  auto h = filled<unsigned>(n * n, 13, 1000);
  unsigned *m;
  CHECK(cudaMalloc(&m, h.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(m, h.data(), h.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  for (int k = 0; k < 30; k++) {
    int left = n - k - 1;
    eliminate<<<dim3((left + 15) / 16, (left + 3) / 4), dim3(16, 4)>>>(m, n, k);
    for (int r = k + 1; r < n; r++)
      for (int c = k + 1; c <= r; c++)
        h[r * n + c] -= h[r * n + k] * h[c * n + k];
  }
  std::vector<unsigned> got_m(h.size());
  CHECK(cudaMemcpy(got_m.data(), m, h.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("m", got_m.data(), h.data(), h.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
