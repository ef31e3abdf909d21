// Whole launches that run side by side, on the emulator's virtual clock.
#include "tests/runtime/batch_fixture.h"

namespace {

class Placing : public Twins {
protected:
  static constexpr int width = 32, rounds = 10000, length = 12;

  void stir(Twin &cells, int block = 0) {
    queue("stir", linear(width), cells.device + 4 * width * block, rounds);
    for (int i = block * width; i < (block + 1) * width; i++)
      for (int round = 0; round < rounds; round++)
        cells.host[i] = (cells.host[i] ^ cells.host[i] >> 15) * 747796405 + 1;
  }

  template <typename Work> float millisecondsOf(Work work) {
    CUevent events[2] = {};
    for (CUevent &event : events) {
      OK(cuEventCreate(&event, 0));
      OK(cuEventRecord(event, stream));
      if (&event == events)
        work();
    }
    float milliseconds = 0;
    OK(cuEventSynchronize(events[1]));
    OK(cuEventElapsedTime(&milliseconds, events[0], events[1]));
    return milliseconds;
  }

  static int devicesThatRan(const gs_counters &before) {
    flush();
    int count = 0;
    for (int i = 0; i < gs_report.device_count; i++)
      count += gs_report.devices[i].launches > before.devices[i].launches;
    return count;
  }

  uint64_t splitsInParallelBranches() {
    Twin source = noise(16 * width), spare = noise(16 * width);
    std::vector<Twin> branches(4);
    for (Twin &branch : branches)
      branch = noise(source.size());
    float one = millisecondsOf([&] { stir(branches[0]); });
    auto frame = [&] {
      blur(spare, source);
      for (Twin &branch : branches)
        blur(source, branch), stir(branch);
      for (Twin &branch : branches)
        mix(branch, spare, 1);
    };
    for (int i = 0; i < 10; i++)
      millisecondsOf(frame);
    uint64_t splits = gs_report.split_launches;
    EXPECT_LT(millisecondsOf(frame), 2 * one);
    expectSame(spare);
    return gs_report.split_launches - splits;
  }

  void expectChainsOverlap(bool areInterleaved) {
    Twin cells = noise(8 * width);
    float one = millisecondsOf([&] { stir(cells); });
    auto chains = [&] {
      for (int i = 0; i < 8 * length; i++)
        stir(cells, areInterleaved ? i % 8 : i / length);
    };
    chains();
    float all = millisecondsOf(chains);
    EXPECT_LT(5 * all, 8 * length * one);
    expectSame(cells);
  }
};

TEST_F(Placing, InterleavedChainsRunSideBySide) {
  expectChainsOverlap(true);
}

TEST_F(Placing, ChainsThatComeOneAfterAnotherRunSideBySide) {
  expectChainsOverlap(false);
}

TEST_F(Placing, BranchesThatBeginWithAShortLaunchRunSideBySide) {
  EXPECT_EQ(splitsInParallelBranches(), 0);
}

TEST_F(Placing, BranchesThatBeginWithASplitRunSideBySide) {
  makeSmallLaunchesPay();
  EXPECT_GT(splitsInParallelBranches(), 0);
}

TEST_F(Placing, OneChainStaysWhereItIs) {
  Twin a = noise(width), b = noise(width);
  gs_counters before = gs_report;
  for (int i = 0; i < 60; i++)
    stir(a), copy(a, b, 0, width), stir(b), blur(b, a);
  EXPECT_EQ(devicesThatRan(before), 1);
  EXPECT_EQ(gs_report.device_to_device, before.device_to_device);
  expectSame(a);
}

TEST_F(Placing, RandomDependencesKeepStreamOrder) {
  std::vector<Twin> cells(6);
  for (unsigned i = 0; i < cells.size(); i++)
    cells[i] = noise(width, i);
  Twin large = noise(64 * width), total = twin({0});
  gs_counters before = gs_report;
  unsigned seed = 1;
  auto below = [&](unsigned limit) { return rand_r(&seed) % limit; };
  for (int step = 0; step < 600; step++) {
    unsigned first = below(6), choice = below(24);
    Twin &one = cells[first], &other = cells[(first + 1 + below(5)) % 6];
    if (choice < 14)
      stir(one);
    else if (choice < 16)
      mix(one, other, 1);
    else if (choice == 16)
      copy(one, other, 3, 20);
    else if (choice == 17)
      fill(one, 5, 9, step);
    else if (choice == 18)
      setWeight(step), weigh(one, other);
    else if (choice == 19)
      copy(one, large, 0, width), addUp(large, total);
    else if (choice == 20)
      expectSame(one);
    else
      stir(large, static_cast<int>(below(64)));
  }
  EXPECT_GT(devicesThatRan(before), 2);
  for (const Twin &each : cells)
    expectSame(each);
  expectSame(large), expectSame(total);
}

} // namespace
