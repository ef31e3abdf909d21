#include "tests/runtime/fixture.h"

namespace {

constexpr int n = 4096;
using Launch = Program;

TEST_F(Launch, SplitsAlongTheAxisThatKeepsWritesApart) {
  const int strides[][3] = {{1, 16, 256}, {1, 256, 16}, {256, 1, 16}};
  for (const auto &stride : strides) {
    CUdeviceptr out = upload(Words(n, 1));
    EXPECT_EQ(run("by_axis", {{8, 4, 16}, {2, 4, 1}}, out, stride[0], stride[1], stride[2]),
              "split");
    EXPECT_EQ(download(out, n), Words(n, 1 + 8 + 4 + 16));
  }
}

TEST_F(Launch, TakesTheAxisThatMovesLeast) {
  unsigned side = gs_report.device_count;
  int row = 32 * static_cast<int>(side), count = row * static_cast<int>(side);
  for (auto [x, y] : {std::pair{32, row}, {row, 32}}) {
    CUdeviceptr cells = upload(Words(count));
    EXPECT_EQ(run("by_axis", linear(count), cells, 1, 0, 0), "split");
    uint64_t before = gs_report.device_to_device;
    EXPECT_EQ(run("look", {{side, side, 1}, {32, 1, 1}}, cells, CUdeviceptr{0}, x, y), "split");
    EXPECT_EQ(gs_report.device_to_device, before);
  }
}

TEST_F(Launch, FetchesNothingThatItOverwrites) {
  CUdeviceptr in = spread(n), out = spread(n);
  EXPECT_EQ(run("by_axis", linear(n), in, 1, 0, 0), "split");
  EXPECT_EQ(run("by_axis", linear(n), out, 1, 0, 0), "split");
  uint64_t before = gs_report.device_to_device;
  EXPECT_EQ(run("reverse", linear(n), in, out, n, 0), "split");
  EXPECT_EQ(gs_report.device_to_device, before);
}

TEST_F(Launch, JudgesOverlapOnRealAddresses) {
  CUdeviceptr cells = upload(Words(n));
  EXPECT_SAYS(run("by_axis", linear(n), cells, 0, 0, 0), "another block overwrites ('out' at");
  cells = upload(Words(size_t{2} * n, 2));
  EXPECT_EQ(run("watcher", linear(n), cells, n), "split");
  EXPECT_SAYS(run("watcher", linear(n), cells, 1), "volatile");
  EXPECT_EQ(download(cells, n), Words(n, 3));
  EXPECT_SAYS(run("reverse", linear(n), cells, cells, n, 0), "another block overwrites");
}

TEST_F(Launch, RunsWholeWhenAnIndexWrapsRound) {
  CUdeviceptr out = upload(Words(n + 2));
  EXPECT_EQ(run("wrapping", linear(n), out, 0), "split");
  EXPECT_EQ(download(out + 8, n), counting(n));
  EXPECT_SAYS(run("wrapping", linear(n), out, INT32_MAX), "wrap round");
  EXPECT_EQ(download(out, n), counting(n));
}

TEST_F(Launch, RefusedKernelsFindCurrentData) {
  CUdeviceptr cells = spread(n), address = 0;
  EXPECT_SAYS(run("ticket", linear(n), upload({0}), cells), "result of an atomic");
  EXPECT_EQ(run("reverse", linear(n), upload(counting(n, 1)), cells, n, 0), "split");
  CUdeviceptr table = upload({static_cast<unsigned>(cells), static_cast<unsigned>(cells >> 32)});
  EXPECT_SAYS(run("through_shared", linear(n), table), "cannot be worked out");
  EXPECT_EQ(run("by_axis", linear(n), cells, 1, 0, 0), "split");
  OK(cuModuleGetGlobal(&address, nullptr, module, "offset_variable"));
  OK(cuMemsetD32(address, 1000, 1));
  EXPECT_EQ(run("add_variable", linear(n), cells), "split");
  EXPECT_EQ(download(cells, n), spreadValues(n, 2 + n / 32 + 2 + 1000));
}

TEST_F(Launch, TranslatesPointersInStructsAndKeepsNullNull) {
  struct Bundle {
    char tag;
    CUdeviceptr optional;
    double scale;
    CUdeviceptr out;
    int n;
  } bundle{7, 0, 2, upload(Words(n)), n};
  EXPECT_EQ(run("bundled", linear(n), short{-4}, bundle), "split");
  EXPECT_EQ(download(bundle.out, n), Words(n, 10));
  bundle.optional = spread(n);
  bundle.scale = 1;
  EXPECT_EQ(run("bundled", linear(n), short{5}, bundle), "split");
  EXPECT_EQ(download(bundle.out, n), spreadValues(n, 5));
}

TEST_F(Launch, RunsWholeOnHostVisibleMemory) {
  unsigned *mapped = nullptr;
  OK(cuMemHostAlloc(reinterpret_cast<void **>(&mapped), n * sizeof *mapped,
                    CU_MEMHOSTALLOC_DEVICEMAP));
  EXPECT_SAYS(run("reverse", linear(n), spread(n), mapped, n, 0), "'out' points to host");
  OK(cuCtxSynchronize());
  EXPECT_EQ(Words(mapped, mapped + n), counting(n));
  OK(cuMemFreeHost(mapped));
}

TEST_F(Launch, FunctionAttributesReachEveryDevice) {
  CUdeviceptr cells = upload(counting(n));
  Shape shape = linear(n);
  shape.sharedBytes = 60000;
  EXPECT_EQ(launch("flip_blocks", shape, cells, 14999), CUDA_ERROR_INVALID_VALUE);
  OK(cuFuncSetAttribute(kernel("flip_blocks"), CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                        60000));
  EXPECT_EQ(run("flip_blocks", shape, cells, 14999), "split");
  Words expected = counting(n);
  for (unsigned &word : expected)
    word ^= 31;
  EXPECT_EQ(download(cells, n), expected);
}

TEST_F(Launch, AnInvalidLaunchStaysInvalidAndIsNotCounted) {
  CUdeviceptr cells = upload(Words(70000));
  uint64_t before = gs_report_kernel("by_axis")->launches;
  for (Shape shape : {Shape{{1, 70000, 1}}, Shape{{0, 8, 1}}, Shape{{8, 1, 1}, {64, 32, 1}}})
    EXPECT_EQ(launch("by_axis", shape, cells, 0, 1, 0), CUDA_ERROR_INVALID_VALUE);
  int one = 1;
  void *arguments[] = {&cells, &one, &one, &one};
  EXPECT_EQ(cuLaunchKernel(kernel("by_axis"), 8, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr),
            CUDA_ERROR_INVALID_VALUE);
  size_t size = 20;
  char buffer[20] = {};
  void *packed[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                    CU_LAUNCH_PARAM_END};
  EXPECT_EQ(cuLaunchKernel(kernel("by_axis"), 8, 1, 1, 1, 1, 1, 0, nullptr, arguments, packed),
            CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(gs_report_kernel("by_axis")->launches, before);
  EXPECT_EQ(download(cells, 70000), Words(70000));
}

std::string summariesOfOtherCode(const std::string &ptx) {
  std::string json = take(gs_lines_after(ptx.c_str(), GS_DATABASE_PREFIX));
  json = withRightChecksum(replaced(json, R"("fingerprint": ")", R"("fingerprint": "0)"));
  return replaced("\n" + json, "\n", "\n" GS_DATABASE_PREFIX);
}

TEST_F(Launch, CodeWithoutAGoodSummaryRunsWhole) {
  std::string bare = replaced(ptx(), GS_DATABASE_PREFIX, "// ");
  const std::pair<std::string, const char *> cases[] = {
      {bare, "no summary"},
      {replaced(ptx(), "\"version\": 1", "\"version\": 7"), "newer"},
      {replaced(ptx(), "\"write\"", "\"read\""), "damaged"},
      {replaced(ptx(), "address_size 64", "address_size  64"), "the code was changed"},
      {replaced(bare, GS_SEAL_PREFIX, "// ") + summariesOfOtherCode(ptx()),
       "does not describe this kernel"},
  };
  CUmodule good = module;
  for (const auto &[text, words] : cases) {
    CUdeviceptr in = spread(n), out = spread(n);
    ASSERT_EQ(cuModuleLoadData(&module, text.c_str()), CUDA_SUCCESS);
    EXPECT_SAYS(run("reverse", linear(n), in, out, n, 0), words);
    OK(cuModuleUnload(std::exchange(module, good)));
    EXPECT_EQ(run("reverse", linear(n), out, in, n, 9), "split");
    EXPECT_EQ(download(in, n), spreadValues(n, 9));
  }
}

// These two change the process for good, so CTest gives each its own.
using Alone = Program;

TEST_F(Alone, AnUnknownCallFindsAllDataOnThePrimary) {
  CUdeviceptr cells = spread(n), untouched = 0;
  OK(cuMemAlloc(&untouched, 64 << 20));
  CUmemorytype type = CU_MEMORYTYPE_HOST;
  OK(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, untouched + (63 << 20)));
  EXPECT_EQ(type, CU_MEMORYTYPE_DEVICE);
  // That call's effects are over, so splitting resumes. This one's are not known.
  EXPECT_EQ(run("reverse", linear(n), cells, untouched, n, 7), "split");
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  size_t granule = 0;
  OK(cuMemGetAllocationGranularity(&granule, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  EXPECT_SAYS(run("reverse", linear(n), cells, untouched, n, 0),
              "calls cuMemGetAllocationGranularity");
  EXPECT_EQ(download(untouched, n), counting(n));
  OK(cuMemFree(cells));
}

TEST_F(Alone, AFaultOnAnotherDeviceSurfacesAndSticks) {
  CUdeviceptr out = upload(Words(n));
  CUresult fault = launch("trap_in_last_block", linear(n), out);
  fault = fault ? fault : cuCtxSynchronize();
  EXPECT_EQ(fault, CUDA_ERROR_LAUNCH_FAILED);
  EXPECT_EQ(cuMemAlloc(&out, 4), CUDA_ERROR_LAUNCH_FAILED);
}

} // namespace
