// What the CUDA C++ samples share.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <memory>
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

/// Owns what new_floats or random_floats gave.
struct Floats : std::unique_ptr<float[], void (*)(void *)> {
  explicit Floats(float *values) : unique_ptr(values, free) {}
};

template <typename T> T *on_device(size_t count) {
  T *values = nullptr;
  CHECK(cudaMalloc(&values, count * sizeof(T)));
  return values;
}

template <typename T> void copy(T *to, const T *from, size_t count, cudaMemcpyKind kind) {
  CHECK(cudaMemcpy(to, from, count * sizeof(T), kind));
}

template <typename T> T *to_device(const T *values, size_t count) {
  T *on = on_device<T>(count);
  copy(on, values, count, cudaMemcpyHostToDevice);
  return on;
}

template <typename T> T *to_device(const std::vector<T> &values) {
  return to_device(values.data(), values.size());
}

template <typename T> std::vector<T> to_host(const T *values, size_t count) {
  std::vector<T> result(count);
  copy(result.data(), values, count, cudaMemcpyDeviceToHost);
  return result;
}

inline void wait_for_device(void * = nullptr) {
  CHECK(cudaDeviceSynchronize());
}

template <typename Step> void run_steps(int steps, Step step) {
  run_steps(
      steps, [](void *state, int) { (*static_cast<Step *>(state))(); }, wait_for_device, &step);
}

/// Times `work`, which ends with a download, once. Its kernel is loaded first.
template <typename Kernel, typename Work> void run_once(Kernel *kernel, Work work) {
  cudaFuncAttributes attributes;
  CHECK(cudaFuncGetAttributes(&attributes, kernel));
  wait_for_device();
  double start = microseconds();
  work();
  print_time("one shot", microseconds() - start);
}

inline int verdict(bool is_right) {
  CHECK(cudaGetLastError());
  puts(is_right ? "PASS" : "FAIL");
  return !is_right;
}
