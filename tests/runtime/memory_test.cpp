#include "tests/runtime/batch_fixture.h"

namespace {

constexpr int n = 4096;
constexpr size_t granule = 2 << 20;
using Memory = Program;

TEST_F(Memory, TheProgramSeesOneDevice) {
  int count = 0;
  CUdevice device = 0;
  OK(cuDeviceGetCount(&count));
  EXPECT_EQ(count, 1);
  EXPECT_EQ(cuDeviceGet(&device, 1), CUDA_ERROR_INVALID_DEVICE);
  spread(n);
  CUcontext current = nullptr;
  OK(cuCtxPopCurrent(&current));
  EXPECT_EQ(current, context);
  CUdeviceptr address = 0;
  EXPECT_EQ(cuMemAlloc(&address, 4), CUDA_ERROR_INVALID_CONTEXT);
  OK(cuCtxPushCurrent(context));
}

TEST_F(Memory, EachDeviceBacksOnlyWhatItTouches) {
  const size_t share = 3 * granule, size = share * gs_report.device_count;
  CUdeviceptr big = 0;
  OK(cuMemAlloc(&big, size));
  EXPECT_EQ(gs_report.devices[1].bytes, 0);
  OK(cuMemsetD8(big, 1, size));
  for (int device = 0; device < gs_report.device_count; device++)
    EXPECT_EQ(gs_report.devices[device].bytes, share);
  OK(cuMemFree(big));
  // Only the last few that were freed keep their backing, for the next buffers.
  CUdeviceptr again = 0;
  OK(cuMemAlloc(&again, size));
  EXPECT_EQ(again, big);
  OK(cuMemFree(again));
  for (int round = 0; round < 8; round++) {
    OK(cuMemAlloc(&again, 4));
    OK(cuMemFree(again));
  }
  EXPECT_EQ(gs_report.devices[1].bytes, 0);
}

TEST_F(Memory, BadCallsGetTheDriversErrors) {
  CUdeviceptr cells = upload(Words(n)), address = 0;
  size_t size = 0;
  Words host(n + 1);
  EXPECT_EQ(cuMemAlloc(&address, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemAlloc(&address, size_t{1} << 50), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(cuMemcpyDtoH(host.data(), cells, 4 * n + 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemsetD32(cells + 2, 0, 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemFree(cells + 4), CUDA_ERROR_INVALID_VALUE);
  OK(cuMemGetAddressRange(&address, &size, cells + 100));
  EXPECT_EQ(std::pair(address, size), std::pair(cells, size_t{4} * n));
  OK(cuMemFree(cells));
  EXPECT_EQ(cuMemFree(cells), CUDA_ERROR_INVALID_VALUE);
  OK(cuMemFree(0));
}

TEST_F(Memory, FreeingWaitsForWorkAndTheAddressStartsAfresh) {
  for (int round = 0; round < 4; round++) {
    CUdeviceptr in = spread(n, round), out = upload(Words(n));
    EXPECT_EQ(run("reverse", linear(n), in, out, n, 0), "split");
    OK(cuMemFree(in));
    EXPECT_EQ(upload(Words(n, 7)), in);
    EXPECT_EQ(download(out, n), counting(n, round));
    EXPECT_EQ(download(in, n), Words(n, 7));
  }
}

TEST_F(Memory, ATemporaryBufferKeepsItsBacking) {
  size_t total = 0;
  OK(cuDeviceTotalMem(&total, 0));
  if (total / gs_report.device_count / 1024 < 2 * granule)
    GTEST_SKIP() << "only a buffer of up to a 1024th of a device keeps its backing";
  auto useTemporaries = [] {
    for (size_t round = 0; round < 12; round++) {
      size_t bytes = granule * (1 + round % 2);
      CUdeviceptr temporary = 0;
      OK(cuMemAlloc(&temporary, bytes));
      OK(cuMemsetD8(temporary, 0, bytes));
      OK(cuMemFree(temporary));
    }
  };
  spread(n);
  useTemporaries();
  Spy<&gs_driver_table::cuMemCreate> mappings;
  useTemporaries();
  EXPECT_EQ(mappings.calls, 0);
}

TEST_F(Memory, APointerBeforeItsBufferStillFindsIt) {
  CUdeviceptr in = upload(Words(n + 1, n)), out = spread(n);
  // Every index is n % (n + 1), and only the bias brings that inside.
  EXPECT_EQ(run("scatter", linear(n + 1), in, out - 4, n + 1, 1), "split");
  EXPECT_EQ(download(out + 4 * (n - 1), 1), Words{n + 1});
}

TEST_F(Memory, PitchedCommandsLeaveTheGapsAlone) {
  constexpr size_t pitch = 61, rows = 60, width = 7;
  CUdeviceptr cells = spread(n), copy = spread(n, 5);
  Words expected = spreadValues(n, 5), source = spreadValues(n), taken(rows * width);
  OK(cuMemsetD2D32(cells + 4, 4 * pitch, 9, 2, rows));
  CUDA_MEMCPY2D across{};
  across.srcMemoryType = across.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  across.srcDevice = cells;
  across.dstDevice = copy;
  across.srcPitch = across.dstPitch = 4 * pitch;
  across.dstXInBytes = 8;
  across.dstY = 1;
  across.WidthInBytes = 4 * width;
  across.Height = rows;
  OK(cuMemcpy2DUnaligned(&across));
  for (size_t row = 0; row < rows; row++)
    for (size_t x = 0; x < width; x++)
      taken[row * width + x] = expected[(row + 1) * pitch + 2 + x] =
          x == 1 || x == 2 ? 9 : source[row * pitch + x];
  EXPECT_EQ(download(copy, n), expected);

  Words host(rows * width);
  CUDA_MEMCPY3D down{};
  down.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  down.dstMemoryType = CU_MEMORYTYPE_HOST;
  down.srcDevice = cells;
  down.dstHost = host.data();
  down.srcPitch = 4 * pitch;
  down.dstPitch = down.WidthInBytes = 4 * width;
  down.srcHeight = down.dstHeight = down.Height = rows / 3;
  down.Depth = 3;
  OK(cuMemcpy3D(&down));
  EXPECT_EQ(host, taken);
}

} // namespace
