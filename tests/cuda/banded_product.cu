// Repeated products with a CSR matrix whose entries lie within BAND of the diagonal.
// usage: banded_product ROWS BAND STEPS
#include "to_device.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void product(const int *start, const int *columns, const unsigned *values,
                        const unsigned *x, unsigned *y, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n)
    return;
  unsigned sum = 0;
  for (int k = start[row]; k < start[row + 1]; k++)
    sum += values[k] * x[columns[k]];
  y[row] = sum;
}

int main(int, char **argv) {
  int n = atoi(argv[1]), band = atoi(argv[2]), steps = atoi(argv[3]);
  std::vector<int> start{0}, columns;
  std::vector<unsigned> values, x(n), y(n), result(n);
  for (int row = 0; row < n; row++) {
    for (int distance : {-band, -7, -1, 0, 1, 7, band}) {
      columns.push_back(std::clamp(row + distance, 0, n - 1));
      values.push_back(lrand48());
    }
    start.push_back(static_cast<int>(columns.size()));
    x[row] = lrand48();
  }
  int *d_start = to_device(start), *d_columns = to_device(columns);
  unsigned *d_values = to_device(values), *d_x = to_device(x), *d_y = to_device(y);
  for (int step = 0; step < steps; step++, std::swap(d_x, d_y), x.swap(y)) {
    product<<<(n + 255) / 256, 256>>>(d_start, d_columns, d_values, d_x, d_y, n);
    std::fill(y.begin(), y.end(), 0);
    for (size_t k = 0; k < columns.size(); k++)
      y[k / 7] += values[k] * x[columns[k]];
  }
  cudaMemcpy(result.data(), d_x, n * sizeof(unsigned), cudaMemcpyDeviceToHost);
  puts(cudaGetLastError() == cudaSuccess && result == x ? "PASS" : "FAIL");
}
