// The seven-point stencil in three dimensions. At a depth of 1 it is the five-point one in two, and
// gives the bits that ../stencil gives through the driver API.
// usage: diffusion [WIDTH [HEIGHT [DEPTH [STEPS]]]]
#include "../common/runtime_sample.h"
#include "../stencil/stencil.h"
#include "kernels.cu"

namespace {

void verify_last_step(const float *before, const float *after, size_t width, size_t height,
                      size_t depth) {
  size_t plane = width * height, count = plane * depth;
  for (size_t i = 0; i < count; i += checking_stride(count, MOST_CHECKED_CELLS)) {
    double expected = before[i];
    if (is_inner(i % width, width, 1) && is_inner(i / width % height, height, 1) &&
        (depth == 1 || is_inner(i / plane, depth, 1))) {
      expected += before[i - width] + before[i - 1] + before[i + 1] + before[i + width];
      expected = depth == 1 ? expected / 5 : (expected + before[i - plane] + before[i + plane]) / 7;
    }
    expect_close(after[i], expected, i);
  }
}

} // namespace

int main(int argc, char **argv) {
  int width = number_argument(argc, argv, 1, 50), height = number_argument(argc, argv, 2, width);
  int depth = number_argument(argc, argv, 3, width);
  size_t count = static_cast<size_t>(width) * height * depth;
  Floats before(random_floats(count, STENCIL_SEED)), after(new_floats(count));
  float *in = to_device(before.get(), count), *out = to_device(before.get(), count);

  dim3 block(BLOCK_WIDTH, BLOCK_HEIGHT),
      grid(blocks_for(width, block.x), blocks_for(height, block.y), depth);
  run_steps(number_argument(argc, argv, 4, 20), [&] {
    if (depth == 1)
      five_points<<<grid, block>>>(in, out, width, height);
    else
      seven_points<<<grid, block>>>(in, out, width, height, depth);
    std::swap(in, out);
  });

  copy(before.get(), out, count, cudaMemcpyDeviceToHost);
  copy(after.get(), in, count, cudaMemcpyDeviceToHost);
  verify_last_step(before.get(), after.get(), width, height, depth);
  print_checksum(after.get(), count);
  return verdict(true);
}
