// expect: correct
// cuBLAS saxpy reads and updates buffers that the program's own kernels write before and after it.
#include "check.h"
#include <cublas_v2.h>

__global__ void mirror_add(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] += in[n - 1 - i];
}

int main() {
  const int n = 20011, blocks = (n + 255) / 256;
  const float alpha = 2;
  auto hx = filled<float>(n, 43, 100), hy = filled<float>(n, 44, 100);
  float *x;
  CHECK(cudaMalloc(&x, hx.size() * sizeof(float)));
  CHECK(cudaMemcpy(x, hx.data(), hx.size() * sizeof(float), cudaMemcpyHostToDevice));
  float *y;
  CHECK(cudaMalloc(&y, hy.size() * sizeof(float)));
  CHECK(cudaMemcpy(y, hy.data(), hy.size() * sizeof(float), cudaMemcpyHostToDevice));
  cublasHandle_t blas;
  CHECK(cublasCreate(&blas));
  for (int round = 0; round < 2; round++) {
    mirror_add<<<blocks, 256>>>(x, y, n);
    CHECK(cublasSaxpy(blas, n, &alpha, x, 1, y, 1));
    mirror_add<<<blocks, 256>>>(y, x, n);
    for (int i = 0; i < n; i++)
      hy[i] += hx[n - 1 - i] + alpha * hx[i];
    for (int i = 0; i < n; i++)
      hx[i] += hy[n - 1 - i];
  }
  std::vector<float> got_x(hx.size());
  CHECK(cudaMemcpy(got_x.data(), x, hx.size() * sizeof(float), cudaMemcpyDeviceToHost));
  compare("x", got_x.data(), hx.data(), hx.size());
  std::vector<float> got_y(hy.size());
  CHECK(cudaMemcpy(got_y.data(), y, hy.size() * sizeof(float), cudaMemcpyDeviceToHost));
  compare("y", got_y.data(), hy.data(), hy.size());
  CHECK(cublasDestroy(blas));
  CHECK(cudaGetLastError());
  puts("PASS");
}
