// Gaussian elimination with a launch a pivot, so each launch has new arguments and a smaller grid.
// usage: elimination [ORDER [PASSES]]
#include "../common/runtime_sample.h"
#include "problem.h"
#include "subtract.cu"

#include <algorithm>

__global__ void eliminate(float *matrix, int order, int pivot) {
  int column = pivot + 1 + blockIdx.x * blockDim.x + threadIdx.x;
  int row = pivot + 1 + blockIdx.y * blockDim.y + threadIdx.y;
  if (row < order && column < order)
    subtract(&matrix[row * order], &matrix[pivot * order], pivot, column);
}

namespace {

constexpr size_t most_checked_products = 5000000;

struct System {
  int order;
  size_t count = static_cast<size_t>(order) * order;
  Floats original{new_matrix(order)};
  float *matrix = on_device<float>(count);
};

void reset(void *state) {
  const auto &s = *static_cast<System *>(state);
  copy(s.matrix, s.original.get(), s.count, cudaMemcpyHostToDevice);
}

void step(void *state, int pivot) {
  const auto &s = *static_cast<System *>(state);
  int left = s.order - pivot - 1;
  dim3 block(BLOCK_COLUMNS, BLOCK_ROWS), grid(blocks_for(left, block.x), blocks_for(left, block.y));
  eliminate<<<grid, block>>>(s.matrix, s.order, pivot);
}

/// The product of the two factors must be the original.
void verify(const System &s, const float *factors) {
  size_t order = s.order;
  for (size_t i = 0; i < s.count; i += checking_stride(s.count * order, most_checked_products)) {
    size_t row = i / order, column = i % order;
    double sum = factors[i];
    for (size_t k = 0; k < std::min(row, column); k++)
      sum += static_cast<double>(factors[row * order + k]) / factors[k * order + k] *
             factors[k * order + column];
    expect_close(s.original[i], sum, i);
  }
}

} // namespace

int main(int argc, char **argv) {
  System s{number_argument(argc, argv, 1, 100)};
  run_passes(number_argument(argc, argv, 2, 2), reset, s.order - 1, step, wait_for_device, &s);
  Floats factors(new_floats(s.count));
  copy(factors.get(), s.matrix, s.count, cudaMemcpyDeviceToHost);
  verify(s, factors.get());
  print_checksum(factors.get(), s.count);
  return verdict(true);
}
