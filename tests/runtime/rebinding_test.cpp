// Devices that come and go. It needs four or more.
#include "runtime/include/gridsplit.h"
#include "tests/runtime/batch_fixture.h"

#include <future>
#include <thread>

namespace {

class Rebinding : public Twins {
protected:
  void TearDown() override {
    gs_lock();
    gs_settings_in_use.control_path = nullptr;
    gs_unlock();
    std::filesystem::remove(path);
    use({});
    Twins::TearDown();
  }

  static void use(const std::vector<int> &devices) {
    EXPECT_EQ(gridsplit_use_devices(devices.data(), static_cast<int>(devices.size())), 0);
  }

  /// The devices that a new launch runs on.
  std::vector<int> workers(int size = 1024) {
    Twin a = noise(size), b = noise(size);
    gs_counters before = gs_report;
    blur(a, b);
    expectSame(b);
    std::vector<int> devices;
    for (int i = 0; i < gs_report.device_count; i++)
      if (gs_report.devices[i].launches > before.devices[i].launches)
        devices.push_back(i);
    return devices;
  }

  void control(const std::string &text) {
    gs_lock();
    std::ofstream(path) << text;
    gs_settings_in_use.control_path = path.c_str();
    gs_unlock();
    // On a GPU the file is read at most once a millisecond.
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }

  std::string path = testing::TempDir() + "control-" + std::to_string(getpid());
};

TEST_F(Rebinding, ADeviceThatLeavesHandsOverAndFreesAndOneThatJoinsWorks) {
  Twin a = noise(1 << 14), b = noise(1 << 14);
  for (const std::vector<int> &devices : {std::vector{0, 2}, {1, 3}, {2}, {0, 1, 2, 3}}) {
    blurBothWays(a, b);
    use(devices);
    EXPECT_EQ(workers(), devices);
    expectSame(a);
    for (int i = 0; i < gs_report.device_count; i++)
      EXPECT_EQ(gs_report.devices[i].bytes > 0, std::count(devices.begin(), devices.end(), i)) << i;
  }
}

TEST_F(Rebinding, AWholeLaunchLeavesThePrimaryToo) {
  use({2, 3});
  EXPECT_EQ(workers(32), std::vector{2});
}

TEST_F(Rebinding, TheReasonForAMissedSplitOutlastsLaterReasons) {
  CUdeviceptr total = upload({0});
  EXPECT_SAYS(run("swaps", linear(1024), total), "do not combine");
  use({1});
  EXPECT_SAYS(run("swaps", linear(1024), total), "there is one device");
  EXPECT_SAYS(gs_report_kernel("swaps")->missed_reason.text, "do not combine");
}

TEST_F(Rebinding, AnInvalidListChangesNothing) {
  use({1, 2});
  const int devices[] = {0, 99};
  testing::internal::CaptureStderr();
  EXPECT_EQ(gridsplit_use_devices(devices, 2), CUDA_ERROR_INVALID_DEVICE);
  EXPECT_EQ(gridsplit_use_devices(nullptr, 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(gridsplit_use_devices(devices, -1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("device 99"), std::string::npos);
  EXPECT_EQ(workers(), (std::vector{1, 2}));
}

TEST_F(Rebinding, WaitsForAHostFunctionWithoutBlocking) {
  Twin a = noise(1024), b = noise(1024);
  blurBothWays(a, b);
  std::promise<void> release;
  OK(cuLaunchHostFunc(
      nullptr, [](void *data) { static_cast<std::promise<void> *>(data)->get_future().wait(); },
      &release));
  blurBothWays(a, b);
  use({1, 2});
  release.set_value();
  expectSame(a);
  EXPECT_EQ(workers(), (std::vector{1, 2}));
}

TEST_F(Rebinding, OutlastsTheContext) {
  use({1, 3});
  renewContext();
  EXPECT_EQ(workers(), (std::vector{1, 3}));
}

TEST_F(Rebinding, AThousandRandomChangesLeaveTheBitsAlone) {
  constexpr int n = 1024;
  Twin a = noise(n), b = noise(n), total = twin({0}), where = twin(counting(n));
  Volume volume = {16, 16, 4};
  unsigned seed = 7;
  for (int change = 0; change < 1000; change++) {
    std::vector<int> devices;
    for (int i = 0; i < gs_report.device_count; i++)
      if (rand_r(&seed) % 2)
        devices.push_back(i);
    use(devices);
    blur(a, b), relax(b, a, volume, change);
    if (change % 3 == 0)
      addUp(a, total), fill(b, change % 900, 100, change), mix(b, a, 2);
    if (change % 5 == 0)
      setWeight(change), weigh(a, b), gather(where, b, a);
    for (int batch = 0; change % 50 == 0 && batch < 5; batch++)
      blurBothWays(a, b);
  }
  expectSame(a), expectSame(b), expectSame(total);
}

TEST_F(Rebinding, TheControlFileIsReadAsPeopleSaveIt) {
  const std::pair<const char *, std::vector<int>> cases[] = {
      {"0,1\n", {0, 1}}, {"3,1", {1, 3}}, {"\xEF\xBB\xBF 2 , 3\r\n", {2, 3}}, {"0\n\n", {0}}};
  for (const auto &[text, devices] : cases) {
    control(text);
    EXPECT_EQ(workers(), devices) << text;
  }
  control("ALL\n");
  EXPECT_EQ(workers().size(), gs_report.device_count);
}

TEST_F(Rebinding, ABadControlFileChangesNothingAndIsReportedOnce) {
  control("1,2\n");
  flush();
  for (const std::string &text : {std::string("0,"),
                                  {},
                                  {"0,99\n"},
                                  {"1,1\n"},
                                  {"two\n"},
                                  std::string("0\0,3", 4),
                                  std::string(5000, ' ')}) {
    testing::internal::CaptureStderr();
    control(text);
    EXPECT_EQ(workers(), (std::vector{1, 2})) << text;
    std::string said = testing::internal::GetCapturedStderr();
    EXPECT_EQ(std::count(said.begin(), said.end(), '\n'), 1) << said;
    EXPECT_NE(said.find("GRIDSPLIT_CONTROL"), std::string::npos) << text;
  }
}

TEST_F(Rebinding, AnIdleProgramObeysTheControlFile) {
  Twin a = noise(1 << 14), b = noise(1 << 14);
  control("all\n");
  blurBothWays(a, b, 30);
  control("0\n");
  auto holdsMemory = [] {
    gs_lock();
    bool holds = gs_report.devices[1].bytes > 0;
    gs_unlock();
    return holds;
  };
  for (int tries = 0; holdsMemory() && tries < 2000; tries++)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_FALSE(holdsMemory());
  expectSame(a);
}

} // namespace
