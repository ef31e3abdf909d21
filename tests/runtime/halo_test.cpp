// Parts that repeat their neighbours' blocks.
#include "tests/runtime/batch_fixture.h"

namespace {

// Any of the tests' numbers of devices gets an even number of blocks.
constexpr int blocks = 96, n = 32 * blocks, rounds = 5;

class DeepHalos : public Twins {
protected:
  void configure() override { gs_settings_in_use.halo_depth = 4; }

  /// Runs `batch` several times, and says whether any block ran twice.
  template <typename Batch> bool repeatsBlocks(Batch batch) {
    uint64_t surplus = blocksRun() - blocksAsked;
    for (int round = 0; round < rounds; round++)
      batch(round), flush();
    return blocksRun() - blocksAsked > surplus;
  }
};

TEST_F(DeepHalos, RepeatBlocksOnlyBeyondDepthOne) {
  Twin a = noise(n - 5), b = noise(n - 5);
  for (int depth : {4, 1, 16, 3}) {
    gs_settings_in_use.halo_depth = depth;
    EXPECT_EQ(repeatsBlocks([&](int round) { blurBothWays(a, b, 4, round); }), depth > 1);
    expectSame(a), expectSame(b);
  }
}

TEST_F(DeepHalos, ServeConditionalStoresAndUpdatesInPlace) {
  Twin a = noise(n - 5), b = noise(n - 5, 2), c = noise(n - 5, 3);
  EXPECT_TRUE(repeatsBlocks([&](int round) {
    blurSome(a, b, 2, round), mix(b, c, 40), blurSome(c, a, 1, round), mix(a, b, 3);
  }));
  expectSame(a), expectSame(b), expectSame(c);
}

TEST_F(DeepHalos, ServePlanesAndVolumes) {
  for (Volume volume : {Volume{45, 67, 1}, Volume{259, 7, 1}, Volume{9, 7, 65}}) {
    Twin a = noise(volume.size()), b = noise(volume.size(), 2);
    EXPECT_TRUE(repeatsBlocks([&](int round) {
      for (int i = 0; i < 2; i++)
        relax(a, b, volume, round), relax(b, a, volume, i);
    })) << volume.width;
    expectSame(a), expectSame(b);
  }
}

TEST_F(DeepHalos, NeverRepeatAtomics) {
  Twin a = noise(n), b = noise(n), total = twin({0});
  EXPECT_TRUE(repeatsBlocks([&](int) { blur(a, b), blur(b, a), addUp(a, total); }));
  expectSame(total);
}

TEST_F(DeepHalos, NeverPartBlocksThatMayWriteTheSameBytes) {
  Twin a = noise(n), b = noise(n), marks = noise(blocks / 2), seen = noise(blocks / 2);
  Words odd(blocks);
  for (int i = 1; i < blocks; i += 2)
    odd[i] = 1;
  CUdeviceptr which = upload(odd);
  repeatsBlocks([&](int) {
    queue("mark_pairs", linear(n), a.device, b.device, marks.device, which);
    b.host = a.host;
    for (int i = 0; i < blocks / 2; i++)
      marks.host[i] = a.host[64 * i + 32];
    blur(b, a), flush();
    queue("blur", {{blocks / 2, 1, 1}}, marks.device, seen.device, blocks / 2, 1, 0.F);
    for (int i = 0; i < blocks / 2; i++)
      seen.host[i] = marks.clamped(i - 1) + 3 * marks.host[i] + 5 * marks.clamped(i + 1);
    expectSame(seen);
  });
  EXPECT_GE(gs_report_kernel("mark_pairs")->split_launches, rounds);
}

// A merge takes any difference between two current copies for a store.
TEST_F(DeepHalos, GiveEveryDeviceTheSameRubbish) {
  Twin zeros = twin(Words(n)), b = noise(n), c = noise(n), fresh = noise(n);
  Words where(n);
  EXPECT_TRUE(repeatsBlocks([&](int) { blurSome(zeros, b, 1, 0), blur(b, c), blur(c, fresh); }));
  OK(cuMemFree(fresh.device));
  OK(cuMemAlloc(&fresh.device, 4 * n));
  EXPECT_TRUE(repeatsBlocks([&](int) { blurSome(zeros, fresh, 1, 0), blur(fresh, c); }));
  for (int i = 0; i < n; i++)
    fresh.host[where[i] = i * 1001 % n] = i;
  EXPECT_EQ(run("place", linear(n), upload(where), fresh.device), "split");
  expectSame(fresh);
}

// Two devices would keep two orders, and their readers would lose some elements and double others.
TEST_F(DeepHalos, NeverRepeatBlocksWhoseResultsDependOnTiming) {
  Twin a = noise(n), b = noise(n);
  EXPECT_FALSE(repeatsBlocks(
      [&](int) { queue("shuffle_blocks", linear(n), a.device, b.device), blur(b, a); }));
  EXPECT_GE(gs_report_kernel("shuffle_blocks")->split_launches, rounds);
}

} // namespace
