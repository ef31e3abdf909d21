#include "tests/runtime/fixture.h"

#include <future>
#include <thread>

// What cuda.h turns these names into under CUDA_API_PER_THREAD_DEFAULT_STREAM.
extern "C" decltype(cuMemsetD32) cuMemsetD32_v2_ptds;
extern "C" decltype(cuMemcpyDtoH) cuMemcpyDtoH_v2_ptds;

namespace {

constexpr int n = 4096;

class Streams : public Program {
protected:
  static CUstream newStream(unsigned flags) {
    CUstream stream = nullptr;
    OK(cuStreamCreate(&stream, flags));
    return stream;
  }

  static unsigned *pinned() {
    void *memory = nullptr;
    OK(cuMemAllocHost(&memory, n * sizeof(unsigned)));
    return static_cast<unsigned *>(memory);
  }

  /// Stops `stream` until the promise is kept.
  static void hold(CUstream stream, std::promise<void> &release) {
    OK(cuLaunchHostFunc(
        stream, [](void *data) { static_cast<std::promise<void> *>(data)->get_future().wait(); },
        &release));
  }
};

TEST_F(Streams, LaunchesNeverWaitOnTheHost) {
  CUstream stream = newStream(CU_STREAM_NON_BLOCKING), other = newStream(CU_STREAM_NON_BLOCKING);
  CUdeviceptr a = spread(n), b = spread(n), c = spread(n), d = spread(n);
  auto there = [&](CUstream where, CUdeviceptr from, CUdeviceptr to) {
    EXPECT_EQ(run("reverse", linear(n, where), from, to, n, 1), "split");
  };
  // The first launches load code and allocate, which the driver may wait for.
  for (int round = 0; round < 2; round++) {
    there(stream, a, b), there(stream, b, a), there(other, c, d), there(other, d, c);
  }
  std::promise<void> release;
  hold(stream, release);
  for (int round = 0; round < 3; round++) {
    there(stream, a, b), there(stream, b, a);
  }
  EXPECT_EQ(cuStreamQuery(stream), CUDA_ERROR_NOT_READY);
  release.set_value();
  OK(cuStreamSynchronize(stream));
  OK(cuStreamQuery(stream));
  EXPECT_EQ(download(a, n), spreadValues(n, 10));
}

TEST_F(Streams, AnEventCoversEveryPart) {
  CUstream first = newStream(CU_STREAM_NON_BLOCKING), second = newStream(CU_STREAM_NON_BLOCKING);
  CUevent start = nullptr, done = nullptr;
  OK(cuEventCreate(&start, 0));
  OK(cuEventCreate(&done, 0));
  unsigned *relay = pinned(), *result = pinned();
  CUdeviceptr in = spread(n), out = spread(n), again = spread(n);
  for (int round = 0; round < 20; round++) {
    OK(cuEventRecord(start, first));
    EXPECT_EQ(run("reverse", linear(n, first), in, out, n, round), "split");
    // Only the event orders these two uses of host memory.
    OK(cuMemcpyDtoHAsync(relay, out, n * sizeof *relay, first));
    OK(cuEventRecord(done, first));
    OK(cuStreamWaitEvent(second, done, 0));
    OK(cuMemcpyHtoDAsync(again, relay, n * sizeof *relay, second));
    OK(cuMemcpyDtoHAsync(result, again, n * sizeof *relay, second));
    OK(cuStreamSynchronize(second));
    ASSERT_EQ(Words(result, result + n), counting(n, round));
  }
  float milliseconds = 0;
  OK(cuEventElapsedTime(&milliseconds, start, done));
  EXPECT_GT(milliseconds, 0);
}

TEST_F(Streams, TheLegacyStreamOrdersBlockingStreams) {
  CUstream blocking = newStream(CU_STREAM_DEFAULT);
  unsigned *relay = pinned();
  CUdeviceptr out = spread(n);
  for (int round = 0; round < 20; round++) {
    CUdeviceptr in = spread(n, round);
    OK(cuMemcpyDtoHAsync(relay, in, n * sizeof *relay, round % 2 ? blocking : nullptr));
    OK(cuMemcpyHtoDAsync(out, relay, n * sizeof *relay, round % 2 ? nullptr : blocking));
    ASSERT_EQ(download(out, n), spreadValues(n, round));
  }
}

TEST_F(Streams, APinnedUploadReadsItsSourceInStreamOrder) {
  CUstream stream = newStream(CU_STREAM_NON_BLOCKING);
  unsigned *source = pinned();
  CUdeviceptr cells = spread(n);
  std::promise<void> release;
  hold(stream, release);
  OK(cuMemcpyHtoDAsync(cells, source, n * sizeof *source, stream));
  std::fill_n(source, n, 42);
  release.set_value();
  OK(cuStreamDestroy(stream));
  OK(cuCtxSynchronize());
  EXPECT_EQ(download(cells, n), Words(n, 42));
}

TEST_F(Streams, ThreadsWorkAtOnceOnTheirOwnDefaultStreams) {
  auto work = [&](int id) {
    OK(cuCtxSetCurrent(context));
    CUdeviceptr a = upload(Words(n)), b = upload(Words(n));
    OK(cuMemsetD32_v2_ptds(a, id, n));
    for (int round = 0; round < 10; round++, std::swap(a, b))
      OK(launch("reverse", linear(n, CU_STREAM_PER_THREAD), a, b, n, 100));
    Words result(n);
    OK(cuMemcpyDtoH_v2_ptds(result.data(), a, n * sizeof(unsigned)));
    EXPECT_EQ(result, Words(n, 1000 + id));
    OK(cuMemFree(a));
  };
  std::thread threads[] = {std::thread(work, 1), std::thread(work, 2), std::thread(work, 3)};
  for (std::thread &thread : threads)
    thread.join();
}

} // namespace
