// What the CUDA C++ samples share.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

extern "C" {
#include "sample.h"
}

inline void check(cudaError_t error, const char *call) {
  if (error != cudaSuccess) {
    fprintf(stderr, "%s failed: %s\n", call, cudaGetErrorString(error));
    exit(1);
  }
}

template <typename T> T *to_device(const std::vector<T> &values) {
  T *copy = nullptr;
  CHECK(cudaMalloc(&copy, values.size() * sizeof(T)));
  CHECK(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return copy;
}

template <typename T> std::vector<T> to_host(const T *values, size_t count) {
  std::vector<T> copy(count);
  CHECK(cudaMemcpy(copy.data(), values, count * sizeof(T), cudaMemcpyDeviceToHost));
  return copy;
}

template <typename Step> void run_steps(int steps, Step step) {
  run_steps(
      steps, [](void *state, int) { (*static_cast<Step *>(state))(); },
      [](void *) { CHECK(cudaDeviceSynchronize()); }, &step);
}

inline int verdict(bool is_right) {
  CHECK(cudaGetLastError());
  puts(is_right ? "PASS" : "FAIL");
  return !is_right;
}
