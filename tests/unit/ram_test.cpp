extern "C" {
#include "support/ram.h"
}

#include <filesystem>
#include <fstream>
#include <gtest/gtest.h>
#include <unistd.h>

namespace {

class ControlGroups : public testing::Test {
protected:
  void TearDown() override { std::filesystem::remove_all(root); }

  void put(const char *name, const char *text) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }

  uint64_t limitFor(const char *membership) {
    put("membership", membership);
    return gs_control_group_limit((root / "membership").c_str(), root.c_str());
  }

  std::filesystem::path root = testing::TempDir() + "groups-" + std::to_string(getpid());
};

TEST_F(ControlGroups, AJobsLimitHoldsForItsSteps) {
  put("job/memory.max", "4096\n");
  put("job/step/memory.max", "max\n");
  put("other/memory.max", "1024\n");
  EXPECT_EQ(limitFor("0::/job/step\n"), 4096U);
  EXPECT_EQ(limitFor("0::/\n"), UINT64_MAX);
}

TEST_F(ControlGroups, AContainerSeesItsOwnGroupAtTheTop) {
  put("memory/memory.limit_in_bytes", "8192\n");
  EXPECT_EQ(limitFor("5:cpu:/\n4:memory:/docker/1f\n0::/\n"), 8192U);
}

} // namespace
