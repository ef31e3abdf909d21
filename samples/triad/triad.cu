// a = b + factor * c, once from host arrays and back, and then again and again on the device.
// usage: triad [ELEMENTS [STEPS]]
#include "../common/runtime_sample.h"
#include "kernels.cu"
#include "triad.h"

int main(int argc, char **argv) {
  constexpr size_t most_checked = 200000;
  int n = number_argument(argc, argv, 1, 1000000);
  Floats a(new_floats(n)), b(random_floats(n, B_SEED)), c(random_floats(n, C_SEED));
  auto *d_a = on_device<float>(n), *d_b = on_device<float>(n), *d_c = on_device<float>(n);

  auto launch = [&] {
    triad<<<blocks_for(n, TRIAD_BLOCK), TRIAD_BLOCK>>>(d_a, d_b, d_c, TRIAD_FACTOR, n);
  };
  run_once(triad, [&] {
    copy(d_b, b.get(), n, cudaMemcpyHostToDevice);
    copy(d_c, c.get(), n, cudaMemcpyHostToDevice);
    launch();
    copy(a.get(), d_a, n, cudaMemcpyDeviceToHost);
  });
  run_steps(number_argument(argc, argv, 2, 2), launch);

  for (size_t i = 0; i < static_cast<size_t>(n); i += checking_stride(n, most_checked))
    expect_close(a[i], b[i] + static_cast<double>(c[i]) * TRIAD_FACTOR, i);
  print_checksum(a.get(), n);
  return verdict(true);
}
