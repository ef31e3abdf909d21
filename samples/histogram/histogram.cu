// A histogram by a grid-stride loop, taken once from host memory, and then again and again.
// usage: histogram [VALUES [STEPS]]
#include "../common/runtime_sample.h"
#include "kernels.cu"

int main(int argc, char **argv) {
  int n = number_argument(argc, argv, 1, 1000000);
  Floats noise(random_floats(n, HISTOGRAM_SEED));
  std::vector<unsigned> expected(BINS), counts;
  for (int i = 0; i < n; i++)
    expected[static_cast<int>(noise[i] * BINS)]++;
  auto *values = on_device<float>(n);
  auto *bins = on_device<unsigned>(BINS);

  int blocks = std::min<int>(HISTOGRAM_BLOCKS, blocks_for(n, 16 * HISTOGRAM_BLOCK));
  auto count = [&] {
    CHECK(cudaMemsetAsync(bins, 0, BINS * sizeof *bins));
    count_values<<<blocks, HISTOGRAM_BLOCK>>>(values, n, bins);
    counts = to_host(bins, BINS);
  };
  run_once(count_values, [&] {
    copy(values, noise.get(), n, cudaMemcpyHostToDevice);
    count();
  });
  bool first_is_right = counts == expected;
  run_steps(number_argument(argc, argv, 2, 2), count);
  print_checksum(std::vector<float>(counts.begin(), counts.end()).data(), BINS);
  return verdict(first_is_right && counts == expected);
}
