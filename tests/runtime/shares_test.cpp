// Shares by measured speed, on the emulator's virtual clock. CTest gives each case its machine.
#include "tests/runtime/batch_fixture.h"

#include <cmath>

namespace {

class Shares : public Twins {
protected:
  /// Of the blocks of what `work` launches, those that each device ran.
  template <typename Work> static std::vector<double> sharesOf(Work work) {
    flush();
    gs_counters before = gs_report;
    uint64_t total = blocksRun();
    work();
    total = blocksRun() - total;
    std::vector<double> shares(gs_report.device_count);
    for (int i = 0; i < gs_report.device_count; i++)
      shares[i] = 1.0 * (gs_report.devices[i].blocks - before.devices[i].blocks) / total;
    return shares;
  }

  void blurMany(Twin &a, Twin &b, int times) {
    for (int i = 0; i < times; i++, std::swap(a, b))
      blur(a, b);
  }

  void zoom(CUdeviceptr counts, float top, int times) {
    for (int i = 0; i < times; i++)
      queue("mandelbrot", {{rows, 1, 1}, {columns, 1, 1}}, counts, top, 3.F / rows);
  }

  /// The longest part's iterations over the mean.
  double imbalance(CUdeviceptr counts, float top) {
    std::vector<double> shares = sharesOf([&] { zoom(counts, top, 1); }), work;
    Words all = download(counts, rows * columns);
    auto first = all.begin();
    for (double share : shares) {
      auto end = first + std::lround(share * rows) * columns;
      work.push_back(std::accumulate(first, end, 0.0));
      first = end;
    }
    return *std::max_element(work.begin(), work.end()) * work.size() /
           std::accumulate(work.begin(), work.end(), 0.0);
  }

  static constexpr unsigned rows = 512, columns = 32;
};

TEST_F(Shares, SettleOnTheSpeedsInTwentyLaunchesAndStay) {
  Twin a = noise(1 << 16), b = noise(1 << 16);
  blurMany(a, b, 20);
  std::vector<double> settled = sharesOf([&] { blurMany(a, b, 1); });
  EXPECT_NEAR(settled[0], 0.25, 0.05);
  EXPECT_NEAR(gs_crew.speeds[1], 3, 0.1) << "which other kernels start from";
  for (int round = 0; round < 4; round++)
    EXPECT_EQ(sharesOf([&] { blurMany(a, b, 30); }), settled);
  expectSame(a), expectSame(b);
}

TEST_F(Shares, SettleForKernelsThatShareTheirDataAsOne) {
  Twin a = noise(1 << 16), b = noise(1 << 16);
  auto step = [&] { blur(a, b), mix(b, a, 1), flush(); };
  for (int i = 0; i < 12; i++)
    step();
  uint64_t before = gs_report.device_to_device;
  EXPECT_NEAR(sharesOf(step)[0], 0.25, 0.05);
  EXPECT_LT(gs_report.device_to_device - before, 100) << "only halos move";
  expectSame(a), expectSame(b);
}

TEST_F(Shares, ArePutOffUntilTheyRepayASlowLink) {
  Twin a = noise(1 << 16), b = noise(1 << 16);
  gs_devices.link_bytes_per_second = 1e8;
  blurMany(a, b, 40);
  EXPECT_EQ(sharesOf([&] { blurMany(a, b, 1); })[0], 0.5);
  for (int i = 0; i < 4000; i++)
    queue("blur", linear(a.size()), a.device, b.device, a.size(), 1, 0.F);
  EXPECT_NEAR(sharesOf([&] { blurMany(a, b, 1); })[0], 0.25, 0.05);
}

TEST_F(Shares, AreTimedRarelyButNotNeverWhileTheyHold) {
  Twin a = noise(1 << 16), b = noise(1 << 16);
  // A part takes 16 ms, so this is 49 seconds.
  auto loop = [&] {
    for (int round = 0; round < 150; round++) {
      for (int i = 0; i < 20; i++)
        queue("blur", linear(a.size()), a.device, b.device, a.size(), 1, 0.F);
      OK(cuStreamSynchronize(stream));
    }
  };
  loop();
  Spy<&gs_driver_table::cuEventElapsedTime> timedParts;
  loop();
  EXPECT_NEAR(timedParts.calls / 2.0, 49.0 / 5, 2) << "one sample in five seconds";
}

TEST_F(Shares, FollowWorkThatDependsOnTheData) {
  CUdeviceptr counts = upload(Words(rows * columns));
  EXPECT_GT(imbalance(counts, -1), 1.8);
  zoom(counts, -1, 30);
  EXPECT_LT(imbalance(counts, -1), 1.1);
  EXPECT_GT(imbalance(counts, -1.8F), 1.5);
  zoom(counts, -1.8F, 100);
  EXPECT_LT(imbalance(counts, -1.8F), 1.1) << "the picture has changed";
}

TEST_F(Shares, AreFixedByTheSetting) {
  Twin a = noise(1 << 12), b = noise(1 << 12), total = twin({0});
  blurMany(a, b, 30);
  addUp(a, total);
  EXPECT_EQ(sharesOf([&] { blurMany(a, b, 1); }), (std::vector{0.625, 0.125, 0.125, 0.125}));
  expectSame(a), expectSame(total);
}

} // namespace
