// expect: split
// A non-square matrix is transposed three times through a shared-memory tile.
#include "check.h"
#include <utility>

__global__ void transpose(const int *in, int *out, int rows, int cols) {
  __shared__ int tile[8][9];
  int c = blockIdx.x * 8 + threadIdx.x, r = blockIdx.y * 8 + threadIdx.y;
  if (r < rows && c < cols)
    tile[threadIdx.y][threadIdx.x] = in[r * cols + c] + r;
  __syncthreads();
  r = blockIdx.y * 8 + threadIdx.x;
  c = blockIdx.x * 8 + threadIdx.y;
  if (r < rows && c < cols)
    out[c * rows + r] = tile[threadIdx.x][threadIdx.y];
}

int main() {
  int rows = 131, cols = 141;
  auto ha = filled<int>(rows * cols, 6, 100000);
  std::vector<int> hb(ha.size());
  int *a;
  CHECK(cudaMalloc(&a, ha.size() * sizeof(int)));
  CHECK(cudaMemcpy(a, ha.data(), ha.size() * sizeof(int), cudaMemcpyHostToDevice));
  int *b;
  CHECK(cudaMalloc(&b, ha.size() * sizeof(int)));
  for (int step = 0; step < 3; step++) {
    transpose<<<dim3((cols + 7) / 8, (rows + 7) / 8), dim3(8, 8)>>>(a, b, rows, cols);
    for (int r = 0; r < rows; r++)
      for (int c = 0; c < cols; c++)
        hb[c * rows + r] = ha[r * cols + c] + r;
    std::swap(a, b);
    std::swap(ha, hb);
    std::swap(rows, cols);
  }
  std::vector<int> got_a(ha.size());
  CHECK(cudaMemcpy(got_a.data(), a, ha.size() * sizeof(int), cudaMemcpyDeviceToHost));
  compare("a", got_a.data(), ha.data(), ha.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
