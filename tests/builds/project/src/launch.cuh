#pragma once

template <class Kernel> void launch(Kernel kernel, const int *in, int *out, int count) {
  // clang-format off
  kernel<< <(count + 63) / 64, {64, 1, 1}>> >(in, out, count);
  // clang-format on
}
