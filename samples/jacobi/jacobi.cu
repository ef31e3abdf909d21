// Jacobi relaxation, with the norm of the change read back after every sweep.
// usage: jacobi [WIDTH [HEIGHT [STEPS]]]
#include "../common/runtime_sample.h"
#include "../stencil/stencil.h"
#include "kernels.cu"

#include <cmath>

int main(int argc, char **argv) {
  int width = number_argument(argc, argv, 1, 200), height = number_argument(argc, argv, 2, width);
  size_t count = static_cast<size_t>(width) * height;
  float *noise = random_floats(count, STENCIL_SEED);
  std::vector<float> cells(noise, noise + count);
  free(noise);
  float *in = to_device(cells), *out = to_device(cells);
  double *sum = to_device(std::vector<double>(1)), squares = 0;

  dim3 block(BLOCK_WIDTH, BLOCK_HEIGHT),
      grid(blocks_for(width, block.x), blocks_for(height - 1, block.y));
  run_steps(number_argument(argc, argv, 3, 20), [&] {
    CHECK(cudaMemsetAsync(sum, 0, sizeof *sum));
    relax<<<grid, block>>>(in, out, width, height, sum);
    squares = to_host(sum, 1)[0];
    std::swap(in, out);
  });

  // The last sweep again.
  std::vector<float> before = to_host(out, count), after = to_host(in, count);
  double expected = 0;
  for (int y = 1; y < height - 1; y++)
    for (size_t i = static_cast<size_t>(y) * width + 1, end = i + width - 2; i < end; i++) {
      expect_close(after[i],
                   (before[i - width] + before[i - 1] + before[i + 1] + before[i + width]) / 4, i);
      expected += std::pow(after[i] - before[i], 2);
    }
  printf("norm: %.6g\n", std::sqrt(squares));
  print_checksum(after.data(), count);
  return verdict(std::fabs(squares - expected) <= 1e-5 * expected);
}
