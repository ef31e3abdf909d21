// expect: split
// Repeated CSR matrix-vector products gather from anywhere in the previous result.
#include "check.h"
#include <utility>

__global__ void spmv(const int *start, const int *col, const unsigned *val, const unsigned *x,
                     unsigned *y, int n) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= n)
    return;
  unsigned sum = 1;
  for (int k = start[r]; k < start[r + 1]; k++)
    sum += val[k] * x[col[k]];
  y[r] = sum;
}

int main() {
  const int n = 4099;
  auto length = filled<int>(n, 17, 9);
  std::vector<int> hstart(n + 1);
  for (int r = 0; r < n; r++)
    hstart[r + 1] = hstart[r] + length[r];
  auto hcol = filled<int>(hstart[n], 18, n);
  auto hval = filled<unsigned>(hstart[n], 19, 50), hx = filled<unsigned>(n, 20, 50);
  int *start;
  CHECK(cudaMalloc(&start, hstart.size() * sizeof(int)));
  CHECK(cudaMemcpy(start, hstart.data(), hstart.size() * sizeof(int), cudaMemcpyHostToDevice));
  int *col;
  CHECK(cudaMalloc(&col, hcol.size() * sizeof(int)));
  CHECK(cudaMemcpy(col, hcol.data(), hcol.size() * sizeof(int), cudaMemcpyHostToDevice));
  unsigned *val;
  CHECK(cudaMalloc(&val, hval.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(val, hval.data(), hval.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  unsigned *x;
  CHECK(cudaMalloc(&x, hx.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(x, hx.data(), hx.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  unsigned *y;
  CHECK(cudaMalloc(&y, n * sizeof(unsigned)));
  for (int step = 0; step < 4; step++) {
    spmv<<<(n + 127) / 128, 128>>>(start, col, val, x, y, n);
    std::vector<unsigned> hy(n, 1);
    for (int r = 0; r < n; r++)
      for (int k = hstart[r]; k < hstart[r + 1]; k++)
        hy[r] += hval[k] * hx[hcol[k]];
    std::swap(x, y);
    hx = hy;
  }
  std::vector<unsigned> got_x(hx.size());
  CHECK(cudaMemcpy(got_x.data(), x, hx.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("x", got_x.data(), hx.data(), hx.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
