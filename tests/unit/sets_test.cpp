// Boxes and maps against one entry a byte.
#include <gtest/gtest.h>
#include <jansson.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <random>
#include <set>

extern "C" {
#include "runtime/memory/holders.h"
#include "runtime/memory/patches.h"
}
#include "support/array.h"

namespace {

constexpr int size = 512;
using Bytes = std::bitset<size>;
using Devices = std::array<uint64_t, size>;

class Sets : public testing::Test {
protected:
  int below(int limit) { return static_cast<int>(random() % limit); }

  gs_box someNestedBox() {
    gs_box box{};
    box.offset = below(size + 50) - 100;
    box.width = 1 + below(below(4) ? 6 : 200);
    for (int rank = below(4); box.rank < rank; box.rank++)
      box.steps[box.rank] = {gs_box_extent(&box, box.rank) + below(9), 2 + below(7)};
    return box;
  }

  /// One of 4 by 2 tiles of a square of bytes, with a halo.
  static gs_map tileOf(int64_t side, int tile, int64_t halo) {
    int64_t left = std::max<int64_t>(tile % 4 * side / 4 - halo, 0);
    gs_box box{};
    box.offset = (tile / 4 * side / 2 - halo) * side + left;
    box.width = std::min((tile % 4 + 1) * side / 4 + halo, side) - left;
    gs_box_repeat(&box, {side, side / 2 + 2 * halo});
    return gs_set_of_box(&box, 0, side * side);
  }

  /// Applies the rule and frees the set.
  static void update(gs_map *map, gs_map set, gs_rule *rule, int device) {
    gs_map_update(map, set, rule, device);
    gs_map_free(&set);
  }

  /// Fails if the patches overlap.
  static Devices devicesOf(const gs_run *map) {
    Devices devices{};
    gs_patch *patches = gs_map_patches(map, 0);
    GS_EACH (patch, patches) {
      EXPECT_TRUE(gs_box_is_nested(&patch->box));
      for (int64_t at = patch->box.offset; at < gs_box_end(&patch->box); at++)
        if (gs_box_column(&patch->box, at) >= 0) {
          EXPECT_EQ(std::exchange(devices.at(at), patch->devices), 0U);
        }
    }
    arrfree(patches);
    return devices;
  }

  static int sizeOf(const gs_run *map) {
    int runs = 0;
    GS_EACH (run, map)
      runs += 1 + sizeOf(run->pattern);
    return runs;
  }

  std::mt19937 random{1};
};

TEST_F(Sets, ASimplifiedBoxHasTheSameBytes) {
  for (int round = 0; round < 3000; round++) {
    gs_box box{};
    box.width = 1 + below(8);
    box.rank = below(4);
    Bytes bytes((1U << box.width) - 1);
    for (int i = 0; i < box.rank; i++) {
      box.steps[i] = {below(33), 1 + below(5)};
      Bytes row = bytes;
      for (int copy = 1; copy < box.steps[i].count; copy++)
        bytes |= row << (copy * box.steps[i].stride);
    }
    gs_box_simplify(&box);
    for (int at = 0; at < size; at++)
      ASSERT_EQ(gs_box_column(&box, at) >= 0, bytes[at]) << "round " << round;
    ASSERT_TRUE(bytes[gs_box_end(&box) - 1] && (bytes >> gs_box_end(&box)).none());
  }
}

TEST_F(Sets, HoldersFollowReadsAndWrites) {
  gs_map holders = nullptr;
  Devices model{};
  for (int round = 0; round < 20000 && !HasFailure(); round++) {
    if (below(12) == 0) {
      gs_map_free(&holders);
      model = {};
    }
    gs_box box = someNestedBox();
    gs_map set = gs_set_of_box(&box, 0, size);
    int device = below(3) * 31;
    uint64_t own = uint64_t{1} << device;
    bool writes = below(2) == 0;
    gs_map stale = gs_map_select(holders, set, gs_holders_source_for, device);
    Devices sources = devicesOf(stale);
    ASSERT_EQ(gs_map_bytes(stale), size - std::count(sources.begin(), sources.end(), 0));
    gs_map_update(&holders, set, writes ? gs_holders_write : gs_holders_read, device);
    for (int at = 0; at < size; at++) {
      bool isIn = gs_box_column(&box, at) >= 0;
      ASSERT_EQ(sources[at] != 0, isIn && model[at] && !(model[at] & own)) << "round " << round;
      ASSERT_EQ(sources[at] & ~model[at], 0U);
      if (isIn && (writes || model[at]))
        model[at] = (writes ? 0 : model[at]) | own;
    }
    gs_map all = gs_set_of_range(0, size);
    gs_map written = gs_map_select(
        holders, all, [](gs_label old, int) { return gs_label{old.devices, 0, 0}; }, 0);
    ASSERT_EQ(devicesOf(written), model) << "round " << round;
    for (gs_map *map : {&set, &stale, &all, &written})
      gs_map_free(map);
  }
  gs_map_free(&holders);
}

TEST_F(Sets, TilesAndTheirHalosTakeTheSameRoomAtAnySize) {
  std::set<std::pair<int, ptrdiff_t>> rooms;
  for (int64_t side : {100, 1000, 100000}) {
    gs_map holders = nullptr;
    ptrdiff_t copies = 0;
    for (int64_t halo : {0, 1})
      for (int tile = 0; tile < 8; tile++) {
        int64_t half = side / 2, edge = half + halo;
        auto start = [&](int axis) { return (tile >> axis & 1) * (half - halo); };
        gs_box box{};
        box.offset = (start(2) * side + start(1)) * side + start(0);
        box.width = edge;
        gs_box_repeat(&box, {side, edge});
        gs_box_repeat(&box, {side * side, edge});
        gs_map set = gs_set_of_box(&box, 0, INT64_MAX);
        gs_map stale = gs_map_select(holders, set, gs_holders_source_for, tile);
        gs_patch *patches = gs_map_patches(stale, 0);
        copies += arrlen(patches);
        gs_map_update(&holders, set, halo ? gs_holders_read : gs_holders_write, tile);
        arrfree(patches);
        gs_map_free(&stale);
        gs_map_free(&set);
      }
    rooms.emplace(sizeOf(holders), copies);
    gs_map_free(&holders);
  }
  ASSERT_EQ(rooms.size(), 1U);
  EXPECT_LE(rooms.begin()->second, 8 * 8);
}

TEST_F(Sets, RepeatedStepsLeaveEqualMaps) {
  gs_map holders = nullptr, before = nullptr;
  for (int step = 0; step < 4; step++) {
    for (int tile = 0; tile < 8; tile++)
      update(&holders, tileOf(100, tile, 0), gs_holders_write, tile);
    EXPECT_FALSE(gs_map_equals(holders, before));
    for (int tile = 0; tile < 8; tile++)
      update(&holders, tileOf(100, tile, 1), gs_holders_read, tile);
    EXPECT_EQ(gs_map_equals(holders, before), step > 0);
    gs_map_free(&before);
    before = gs_map_copy(holders);
  }
  gs_map_free(&holders);
  gs_map_free(&before);
}

// A pivot row and a band far below it have all other devices' pieces between them.
TEST_F(Sets, OnlyThePiecesUnderASetMakeItClash) {
  gs_map holders = nullptr, ends = gs_set_of_range(0, 10), all = gs_set_of_range(0, 10000);
  for (int at = 0; at < 10000; at++)
    update(&holders, gs_set_of_range(at, at + 1), gs_holders_write, at % 2);
  update(&ends, gs_set_of_range(9990, 10000), gs_add_device, 0);
  EXPECT_FALSE(gs_map_clashes(holders, ends));
  EXPECT_TRUE(gs_map_clashes(holders, all));
  for (gs_map *map : {&holders, &ends, &all})
    gs_map_free(map);
}

} // namespace
