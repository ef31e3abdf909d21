#include <gtest/gtest.h>

extern "C" {
#include "runtime/settings.h"
}

namespace {

std::string read(const char *variable, const char *value, gs_settings &settings) {
  for (const char *name : {"GRIDSPLIT_DEVICES", "GRIDSPLIT_SPLIT", "GRIDSPLIT_PEER",
                           "GRIDSPLIT_BATCH", "GRIDSPLIT_HALO", "GRIDSPLIT_SHARES"})
    unsetenv(name);
  setenv(variable, value, 1);
  gs_message error;
  return gs_settings_read(&settings, &error) ? "" : error.text;
}

TEST(Settings, ReadsDevicesAsPeopleTypeThem) {
  const std::tuple<const char *, gs_device_kind, int> cases[] = {
      {"", GS_ALL_GPUS, 0},          {" ALL ", GS_ALL_GPUS, 0},
      {"emu:4", GS_EMULATED, 4},     {"Emu : 64\r", GS_EMULATED, 64},
      {"slices:8X16", GS_SLICES, 8}, {"3, 0 ,2", GS_LISTED_GPUS, 3}};
  gs_settings settings;
  for (auto [value, kind, count] : cases) {
    EXPECT_EQ(read("GRIDSPLIT_DEVICES", value, settings), "");
    EXPECT_EQ(std::pair(settings.device_kind, settings.device_count), std::pair(kind, count))
        << value;
  }
  EXPECT_EQ(std::vector(settings.ordinals, settings.ordinals + 3), (std::vector{3, 0, 2}));
}

TEST(Settings, ReadsUnequalSlicesAndShares) {
  gs_settings settings;
  EXPECT_EQ(read("GRIDSPLIT_DEVICES", "slices:2x16 + 48", settings), "");
  EXPECT_EQ(std::vector(settings.slice_sizes, settings.slice_sizes + settings.device_count),
            (std::vector{16, 16, 48}));
  EXPECT_EQ(read("GRIDSPLIT_SHARES", "1 : 3", settings), "");
  EXPECT_EQ(std::vector(settings.shares, settings.shares + 3), (std::vector{1, 3, 3}));
  for (const char *value : {"0:1", "1:", "1,3", "0.5"})
    EXPECT_EQ(read("GRIDSPLIT_SHARES", value, settings).rfind("GRIDSPLIT_SHARES=", 0), 0) << value;
}

TEST(Settings, NamesTheVariableWithABadValue) {
  gs_settings settings;
  for (const char *value : {"emu", "emu:0", "emu:65", "emu:4x", "0,0", "0,", "-1", "slices:8",
                            "slices:16+", "slices:64x2+2", "gpu:1"})
    EXPECT_EQ(read("GRIDSPLIT_DEVICES", value, settings).rfind("GRIDSPLIT_DEVICES=", 0), 0)
        << value;
  EXPECT_EQ(read("GRIDSPLIT_SPLIT", "yes", settings),
            "GRIDSPLIT_SPLIT='yes' is not valid: expected auto, always or never");
  EXPECT_EQ(read("GRIDSPLIT_PEER", "on", settings),
            "GRIDSPLIT_PEER='on' is not valid: expected auto or off");
}

TEST(Settings, ReadsBatchingAndTheHaloDepth) {
  gs_settings settings;
  for (auto [value, depth] : {std::pair{"", 0}, {"Auto", 0}, {"1", 1}, {" 16 ", 16}}) {
    EXPECT_EQ(read("GRIDSPLIT_HALO", value, settings), "");
    EXPECT_EQ(settings.halo_depth, depth) << value;
  }
  for (const char *value : {"0", "17", "-1", "4x", "off"})
    EXPECT_EQ(read("GRIDSPLIT_HALO", value, settings).rfind("GRIDSPLIT_HALO=", 0), 0) << value;
  for (auto [value, isOff] : {std::pair{"", false}, {"auto", false}, {"OFF", true}}) {
    EXPECT_EQ(read("GRIDSPLIT_BATCH", value, settings), "");
    EXPECT_EQ(settings.batch_off, isOff) << value;
  }
  EXPECT_EQ(read("GRIDSPLIT_BATCH", "0", settings),
            "GRIDSPLIT_BATCH='0' is not valid: expected auto or off");
}

} // namespace
