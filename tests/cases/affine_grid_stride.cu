// expect: split
// A grid-stride loop updates a buffer in place with a different grid size on every launch.
#include "check.h"
#include <utility>

__global__ void update(unsigned *y, const unsigned *x, size_t n) {
  size_t stride = (size_t)gridDim.x * blockDim.x;
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
    y[i] = 3 * y[i] + x[i + 1];
}

int main() {
  const int n = 50021;
  auto hx = filled<unsigned>(n + 1, 7, 1000), hy = filled<unsigned>(n + 1, 8, 1000);
  unsigned *x;
  CHECK(cudaMalloc(&x, hx.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(x, hx.data(), hx.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  unsigned *y;
  CHECK(cudaMalloc(&y, hy.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(y, hy.data(), hy.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  for (int blocks : {17, 61, 1000, 23}) {
    update<<<blocks, 96>>>(y, x, n);
    for (int i = 0; i < n; i++)
      hy[i] = 3 * hy[i] + hx[i + 1];
    std::swap(x, y);
    std::swap(hx, hy);
  }
  std::vector<unsigned> got_x(hx.size());
  CHECK(cudaMemcpy(got_x.data(), x, hx.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("x", got_x.data(), hx.data(), hx.size());
  std::vector<unsigned> got_y(hy.size());
  CHECK(cudaMemcpy(got_y.data(), y, hy.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("y", got_y.data(), hy.data(), hy.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
