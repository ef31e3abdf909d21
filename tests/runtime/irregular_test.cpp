// Merges, and the inspector's answers.
#include "tests/runtime/fixture.h"

#include <atomic>
#include <cmath>
#include <cstring>

namespace {

constexpr int n = 16384;
using Irregular = Program;

TEST_F(Irregular, WritesThatCannotBeMergedRunWhole) {
  CUdeviceptr total = upload({0});
  EXPECT_SAYS(run("two_widths", linear(n), upload(counting(n)), total), "different widths");
  EXPECT_SAYS(run("two_operators", linear(n), total), "different widths or operators");
  EXPECT_SAYS(run("peeks", linear(n), total, upload(Words(n))), "update with atomics ('total' at");
  EXPECT_SAYS(run("swaps", linear(n), total), "do not combine");
  EXPECT_EQ(download(total, 1), Words{0x01010101 + 3 * n});
}

TEST_F(Irregular, AReductionCountsItsStartOnceAndLeavesTheRest) {
  struct {
    long long ends[2] = {5, -100};
    double sums[2] = {3, -0.0};
  } data;
  CUdeviceptr address = upload(Words(8));
  OK(cuMemcpyHtoD(address, &data, sizeof data));
  for (int round = 0; round < 2; round++)
    EXPECT_EQ(run("extremes", linear(n), address, address + sizeof data.ends, n), "split");
  OK(cuMemcpyDtoH(&data, address, sizeof data));
  EXPECT_EQ(data.ends[0], 8 - n);
  EXPECT_EQ(data.ends[1], -9);
  EXPECT_EQ(data.sums[0], 3 + n);
  EXPECT_TRUE(std::signbit(data.sums[1]));
}

TEST_F(Irregular, ALargeScatterIntoFreshMemoryIsMergedBySeveralDevices) {
  constexpr unsigned count = 1 << 18;
  Words where(count), expected(count);
  for (unsigned i = 0; i < count; i++)
    expected[where[i] = i * 40503 % count] = i;
  CUdeviceptr out = 0;
  OK(cuMemAlloc(&out, count * sizeof(unsigned)));
  EXPECT_EQ(run("place", linear(count), upload(where), out), "split");
  EXPECT_EQ(download(out, count), expected);
}

TEST_F(Irregular, AnAnswerLastsOnlyWhileItsInputsDo) {
  CUdeviceptr where = upload(counting(n)), in = upload(Words(size_t{2} * n)),
              out = upload(Words(n));
  CUdeviceptr offset = 0;
  OK(cuModuleGetGlobal(&offset, nullptr, module, "offset_variable"));
  auto gathers = [&](const Words &expected) {
    for (int round = 0; round < 2; round++) {
      EXPECT_EQ(run("reverse", linear(2 * n), spread(2 * n), in, 2 * n, 0), "split");
      uint64_t before = gs_report.device_to_device;
      EXPECT_EQ(run("gather", linear(n), where, in, out), "split");
      EXPECT_TRUE(round == 0 || gs_report.device_to_device - before <= n * sizeof(unsigned));
      EXPECT_EQ(download(out, n), expected);
    }
  };
  gathers(counting(n));
  OK(cuMemcpyHtoD(where, counting(n, 900).data(), n * sizeof(unsigned)));
  gathers(counting(n, 900));
  EXPECT_EQ(run("reverse", linear(n), upload(counting(n)), where, n, 0), "split");
  gathers(spreadValues(n));
  OK(cuMemsetD32(offset, 5000, 1));
  gathers(spreadValues(n, 5000));
  OK(cuMemFree(where));
  where = upload(Words(n, 7));
  gathers(Words(n, 5007));
}

Words addressWords(CUdeviceptr address) {
  return {static_cast<unsigned>(address), static_cast<unsigned>(address >> 32)};
}

TEST_F(Irregular, LoadedPointersAreFollowedOnlyIntoBuffersThatDoNotHoldThem) {
  CUdeviceptr cells = spread(n);
  EXPECT_EQ(run("through_table", linear(n), upload(addressWords(cells))), "split");
  EXPECT_EQ(download(cells, n), spreadValues(n, 1));

  unsigned *mapped = nullptr;
  OK(cuMemHostAlloc(reinterpret_cast<void **>(&mapped), n * sizeof *mapped,
                    CU_MEMHOSTALLOC_DEVICEMAP));
  memset(mapped, 0, n * sizeof *mapped);
  CUdeviceptr table = upload(addressWords(reinterpret_cast<CUdeviceptr>(mapped)));
  EXPECT_SAYS(run("through_table", linear(n), table), "pointers to host");
  OK(cuCtxSynchronize());
  EXPECT_EQ(Words(mapped, mapped + n), Words(n, 1));
  OK(cuMemFreeHost(mapped));

  // The table lies among the cells that it points to.
  OK(cuMemcpyHtoD(cells + (n - 2) * sizeof(unsigned), addressWords(cells).data(), 8));
  EXPECT_SAYS(run("clear_through", linear(n), cells + (n - 2) * sizeof(unsigned), n - 2),
              "addresses come from");
}

TEST_F(Irregular, NoInspectionWaitsForAStreamThatWaitsForTheHost) {
  CUdeviceptr where = upload(counting(n)), in = spread(n), out = upload(Words(n));
  // Loading code can wait for the device, so this comes first.
  EXPECT_EQ(run("gather", linear(n), upload(counting(n)), in, out), "split");
  std::atomic<bool> released = false;
  auto waitForRelease = [](void *flag) {
    while (!*static_cast<std::atomic<bool> *>(flag)) {
    }
  };
  OK(cuLaunchHostFunc(nullptr, waitForRelease, &released));
  EXPECT_SAYS(run("gather", linear(n), where, in, out), "a host function held up");
  released = true;
  EXPECT_EQ(download(out, n), spreadValues(n));
  EXPECT_EQ(run("gather", linear(n), where, in, out), "split");
}

} // namespace
