// Making and releasing the devices' contexts. Each case runs alone, on four emulated devices.
#include "tests/runtime/batch_fixture.h"

#include <condition_variable>
#include <mutex>

namespace {

using AloneAtStart = Twins;
using Contexts = Spy<&gs_driver_table::cuDevicePrimaryCtxRetain>;

/// Fails unless all three other devices are at it at once.
CUresult meetTheOthers() {
  static std::mutex mutex;
  static std::condition_variable arrival;
  std::unique_lock lock(mutex);
  arrival.notify_all();
  return arrival.wait_for(lock, std::chrono::seconds(20), [] { return Contexts::calls == 3; })
             ? CUDA_SUCCESS
             : CUDA_ERROR_TIMEOUT;
}

TEST_F(AloneAtStart, ContextsWaitForASplitAndAreMadeTogether) {
  Contexts spy;
  Contexts::before = meetTheOthers;
  Twin small = noise(64), other = noise(64);
  blurBothWays(small, other);
  expectSame(small);
  EXPECT_EQ(Contexts::calls, 0);

  makeSmallLaunchesPay();
  Twin a = noise(20000), b = noise(20000);
  mix(a, b, 1);
  expectSame(b);
  EXPECT_EQ(Contexts::calls, 3);
  EXPECT_EQ(gs_devices.open_count, 4);
}

// A second release would end the context under a library that also uses that GPU.
TEST_F(AloneAtStart, EachContextIsReleasedOnceThoughADeviceWasLeftOut) {
  Spy<&gs_driver_table::cuDevicePrimaryCtxRelease> releases;
  ASSERT_EQ(gs_devices.open_count, 3);
  OK(cuCtxDestroy(context));
  EXPECT_EQ(releases.calls, 3);
  OK(cuCtxCreate(&context, nullptr, 0, 0));
}

} // namespace
