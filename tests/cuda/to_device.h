// A copy of a vector in new device memory.
#pragma once

#include <vector>

template <typename T> T *to_device(const std::vector<T> &values) {
  T *copy = nullptr;
  cudaMalloc(&copy, values.size() * sizeof(T));
  cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return copy;
}
