// How grids are cut, and what that moves.
#include "tests/runtime/fixture.h"

extern "C" {
#include "runtime/device/devices.h"
}

#include <algorithm>

namespace {

using Layout = Program;

std::vector<uint64_t> blocksRun() {
  std::vector<uint64_t> blocks(gs_report.device_count);
  for (size_t device = 0; device < blocks.size(); device++)
    blocks[device] = gs_report.devices[device].blocks;
  return blocks;
}

TEST_F(Layout, CyclicChunksStayWhereTheyAreAndSurviveAChangeOfGrid) {
  constexpr int n = 300007;
  Words expected = counting(n, 5);
  CUdeviceptr cells = upload(expected);
  for (auto [threads, moves] : {std::pair{512, true}, {512, false}, {1184, true}, {1184, false}}) {
    uint64_t before = gs_report.device_to_device;
    EXPECT_EQ(run("stride_over", linear(threads), cells, n), "split");
    EXPECT_EQ(gs_report.device_to_device > before, moves);
    for (int i = 0; i < n; i++)
      expected[i] = 3 * expected[i] + i;
  }
  EXPECT_EQ(download(cells, n), expected);
}

TEST_F(Layout, AFlatKernelAndATiledOneKeepDataInPlace) {
  constexpr int side = 512;
  CUdeviceptr cells = upload(Words(size_t{side} * side));
  uint64_t before = gs_report.device_to_device;
  for (int round = 0; round < 3; round++) {
    EXPECT_EQ(run("by_axis", linear(side * side), cells, 1, 0, 0), "split");
    EXPECT_EQ(run("by_axis", {{side / 32, side / 4, 1}, {32, 4, 1}}, cells, side, 1, 0), "split");
    EXPECT_EQ(run("by_axis", {{side / 32, side / 4, 1}, {32, 4, 1}}, cells, 1, side, 0), "split");
  }
  // Stripes are multiples of 256 bytes and parts of whole blocks, so odd counts shift some rows.
  int devices = gs_report.device_count;
  EXPECT_LE(gs_report.device_to_device - before, side % devices ? 9U * devices * 32 * side * 4 : 0);
}

TEST_F(Layout, SharesFollowTheBlocksThatWork) {
  constexpr unsigned rows = 1024, idle = 768;
  // On a GPU, blocks as light as these take as long idle as busy.
  gs_devices.instructions_a_block = 0;
  std::vector<uint64_t> before = blocksRun();
  EXPECT_EQ(run("below_row", {{1, rows, 1}, {32, 1, 1}}, upload(Words(size_t{rows} * 32)), idle),
            "split");
  std::vector<uint64_t> after = blocksRun();
  EXPECT_LT(after.back() - before.back(), 1.3 * (rows - idle) / after.size());

  EXPECT_EQ(run("triangle", {{512, 1, 1}, {2, 1, 1}}, upload(Words(1024))), "split");
  // The first part's blocks are the lightest, and its share of the work is a square.
  double share = static_cast<double>(blocksRun()[0] - after[0]) / 512;
  EXPECT_NEAR(share * share * after.size(), 1, 0.2);
}

} // namespace
