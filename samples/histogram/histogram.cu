// A histogram by a grid-stride loop, taken and read back again and again.
// usage: histogram [VALUES [STEPS]]
#include "../common/runtime_sample.h"
#include "kernels.cu"

int main(int argc, char **argv) {
  int n = number_argument(argc, argv, 1, 1000000);
  float *noise = random_floats(n, HISTOGRAM_SEED);
  std::vector<unsigned> expected(BINS), counts;
  for (int i = 0; i < n; i++)
    expected[static_cast<int>(noise[i] * BINS)]++;
  float *values = to_device(std::vector<float>(noise, noise + n));
  unsigned *bins = to_device(std::vector<unsigned>(BINS));
  free(noise);

  int blocks = std::min<int>(HISTOGRAM_BLOCKS, blocks_for(n, 16 * HISTOGRAM_BLOCK));
  run_steps(number_argument(argc, argv, 2, 2), [&] {
    CHECK(cudaMemsetAsync(bins, 0, BINS * sizeof *bins));
    count_values<<<blocks, HISTOGRAM_BLOCK>>>(values, n, bins);
    counts = to_host(bins, BINS);
  });
  print_checksum(std::vector<float>(counts.begin(), counts.end()).data(), BINS);
  return verdict(counts == expected);
}
