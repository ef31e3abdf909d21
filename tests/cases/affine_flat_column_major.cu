// expect: split
// A flat index is decoded with / and %, and one thread per row then walks a column-major matrix.
#include "check.h"

__global__ void gather(const unsigned *by_col, unsigned *by_row, int rows, int cols, int ld,
                       int pitch) {
  int idx = blockIdx.x * blockDim.x + threadIdx.x;
  if (idx >= rows * cols)
    return;
  int r = idx / cols, c = idx % cols;
  by_row[r * pitch + c] += by_col[c * ld + r];
}

__global__ void running_sum(const unsigned *by_row, unsigned *by_col, int rows, int cols, int ld,
                            int pitch) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= rows)
    return;
  unsigned sum = 0;
  for (int c = 0; c < cols; c++)
    by_col[c * ld + r] = sum += by_row[r * pitch + c];
}

int main() {
  const int rows = 601, cols = 37, ld = 607, pitch = 41;
  auto hc = filled<unsigned>(cols * ld, 9, 100), hr = filled<unsigned>(rows * pitch, 10, 100);
  unsigned *by_col;
  CHECK(cudaMalloc(&by_col, hc.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(by_col, hc.data(), hc.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  unsigned *by_row;
  CHECK(cudaMalloc(&by_row, hr.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(by_row, hr.data(), hr.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  for (int step = 0; step < 2; step++) {
    gather<<<(rows * cols + 127) / 128, 128>>>(by_col, by_row, rows, cols, ld, pitch);
    running_sum<<<(rows + 31) / 32, 32>>>(by_row, by_col, rows, cols, ld, pitch);
    for (int r = 0; r < rows; r++) {
      unsigned sum = 0;
      for (int c = 0; c < cols; c++) {
        hr[r * pitch + c] += hc[c * ld + r];
        hc[c * ld + r] = sum += hr[r * pitch + c];
      }
    }
  }
  std::vector<unsigned> got_by_col(hc.size());
  CHECK(
      cudaMemcpy(got_by_col.data(), by_col, hc.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("by_col", got_by_col.data(), hc.data(), hc.size());
  std::vector<unsigned> got_by_row(hr.size());
  CHECK(
      cudaMemcpy(got_by_row.data(), by_row, hr.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("by_row", got_by_row.data(), hr.data(), hr.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
