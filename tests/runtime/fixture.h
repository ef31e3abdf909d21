// A program that uses the Driver API, with a view of the runtime's counters. CTest runs it under
// several settings, on the emulator and on a GPU.
#pragma once

#include "tests/text.h"

#include <cuda.h>

#include <filesystem>
#include <fstream>
#include <numeric>

extern "C" {
#include "runtime/report.h"
}

#define OK(call) EXPECT_EQ(call, CUDA_SUCCESS)

using Words = std::vector<unsigned>;

struct Shape {
  unsigned grid[3] = {1, 1, 1};
  unsigned block[3] = {1, 1, 1};
  CUstream stream = nullptr;
  unsigned sharedBytes = 0;
};

inline Shape linear(int threads, CUstream stream = nullptr) {
  return {{(threads + 31U) / 32, 1, 1}, {32, 1, 1}, stream};
}

inline Words counting(size_t count, unsigned first = 0) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

class Program : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_EQ(cuInit(0), CUDA_SUCCESS);
    ASSERT_EQ(cuCtxCreate(&context, nullptr, 0, 0), CUDA_SUCCESS);
    ASSERT_EQ(cuModuleLoadData(&module, ptx().c_str()), CUDA_SUCCESS);
  }
  void TearDown() override { OK(cuCtxDestroy(context)); }

  static std::string ptx() {
    std::ifstream file(
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("kernels.ptx"));
    return {std::istreambuf_iterator<char>(file), {}};
  }

  CUfunction kernel(const char *name) {
    CUfunction function = nullptr;
    OK(cuModuleGetFunction(&function, module, name));
    return function;
  }

  template <typename... Arguments>
  CUresult launch(const char *name, const Shape &shape, Arguments... arguments) {
    void *pointers[] = {static_cast<void *>(&arguments)...};
    return cuLaunchKernel(kernel(name), shape.grid[0], shape.grid[1], shape.grid[2], shape.block[0],
                          shape.block[1], shape.block[2], shape.sharedBytes, shape.stream, pointers,
                          nullptr);
  }

  /// Any call that cannot wait runs the launches that have waited, so that the counters are
  /// current.
  static void flush() {
    int count = 0;
    OK(cuDeviceGetCount(&count));
  }

  /// Launches, and returns "split" or the reason why not.
  template <typename... Arguments>
  std::string run(const char *name, const Shape &shape, Arguments... arguments) {
    const gs_kernel_record *record = gs_report_kernel(name);
    flush();
    uint64_t before = record->split_launches;
    OK(launch(name, shape, arguments...));
    flush();
    return record->split_launches > before ? "split" : record->reason.text;
  }

  static CUdeviceptr upload(const Words &words) {
    CUdeviceptr address = 0;
    OK(cuMemAlloc(&address, words.size() * sizeof(unsigned)));
    OK(cuMemcpyHtoD(address, words.data(), words.size() * sizeof(unsigned)));
    return address;
  }

  static Words download(CUdeviceptr address, size_t count) {
    Words words(count);
    OK(cuMemcpyDtoH(words.data(), address, count * sizeof(unsigned)));
    return words;
  }

  /// A buffer that counts down from count - 1 + add, and whose bytes are spread over the devices.
  CUdeviceptr spread(int count, int add = 0) {
    CUdeviceptr out = upload(Words(count));
    EXPECT_EQ(run("reverse", linear(count), upload(counting(count)), out, count, add), "split");
    return out;
  }

  static Words spreadValues(int count, int add = 0) {
    Words words = counting(count, add);
    return {words.rbegin(), words.rend()};
  }

  CUcontext context = nullptr;
  CUmodule module = nullptr;
};
