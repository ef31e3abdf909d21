// Random loops against a model on the host. LOOP_SEEDS in the environment asks for more of them.
#include "tests/runtime/batch_fixture.h"

#include <functional>
#include <random>

namespace {

enum Mode { Shallow, Deep, Deepest, Tuned, ModeCount };

class Loop : public Twins, public testing::WithParamInterface<int> {
protected:
  using Step = std::function<void(int turn)>;

  void configure() override {
    int mode = GetParam() % ModeCount;
    gs_settings_in_use.halo_depth = std::array{1, 4, 16, 0}[mode];
    if (mode == Tuned) {
      gs_settings_in_use.split = GS_SPLIT_AUTO;
      makeSmallLaunchesPay();
    }
  }

  int below(int limit) { return static_cast<int>(random() % limit); }

  Step someLaunch(Twin &in, Twin &out) {
    int reach = 1 + below(below(4) ? 3 : 70), pace = below(2), n = volume.size();
    switch (below(12)) {
    case 0:
      return [=, &in, &out](int turn) { blurSome(in, out, reach, pace * turn); };
    case 1:
      return [=, &in, &out](int) { mix(in, out, reach); };
    case 2:
      return [=, &in, &out](int) { weigh(in, out); };
    case 3:
      return [=, &in](int) { addUp(in, total); };
    case 4:
      return [=, &in, &out](int) { gather(where, in, out); };
    case 5:
      return [=, &in, &out](int) {
        queue("reverse", linear(n), in.device, out.device, n, 0);
        out.host.assign(in.host.rbegin(), in.host.rend());
      };
    case 6:
    case 7:
    case 8:
      return [=, &in, &out](int turn) { relax(in, out, volume, pace * turn); };
    default:
      return [=, &in, &out](int turn) { blur(in, out, reach, pace * turn); };
    }
  }

  Step someMove(Twin &in, Twin &out) {
    int count = 1 + below(below(2) ? 4 : volume.size()), first = below(volume.size() - count + 1);
    switch (below(4)) {
    case 0:
      return [=, &out](int) { fill(out, first, count, first); };
    case 1:
      return [=, &in, &out](int) { copy(in, out, first, count); };
    case 2:
      return [=](int) { expectSame(total), fill(total, 0, 1, 0); };
    default:
      return [=, &in](int) {
        OK(stream == streams[2] ? cuStreamSynchronize(stream) : CUDA_SUCCESS);
        EXPECT_EQ(download(in.device + 4 * first, count),
                  Words(&in.host[first], &in.host[first] + count));
      };
    }
  }

  Step someStep(int from) {
    Twin &in = cells[from % 3], &out = cells[(from + 1 + (below(4) == 0)) % 3];
    return below(4) ? someLaunch(in, out) : someMove(in, out);
  }

  Words someIndices() {
    Words indices = counting(volume.size() / 32 * 32, below(volume.size()));
    for (unsigned &index : indices)
      index = (index + below(8)) % volume.size();
    return indices;
  }

  void disturb() {
    Twin &victim = cells[below(3)];
    CUstream next = streams[below(3)];
    switch (below(6)) {
    case 0:
      setWeight(random());
      return;
    case 1:
      where.host = someIndices();
      OK(cuMemcpyHtoDAsync(where.device, where.host.data(), 4 * where.size(), stream));
      return;
    case 2:
      expectSame(victim);
      OK(cuMemFree(victim.device));
      victim = noise(volume.size(), random());
      OK(cuCtxSynchronize());
      return;
    case 3:
      OK(cuEventRecord(event, stream));
      OK(cuStreamWaitEvent(stream = next, event, 0));
      return;
    default:
      someStep(below(3))(0);
    }
  }

  void runLoop() {
    std::vector<Step> body(1 + below(6));
    for (size_t i = 0; i < body.size(); i++)
      body[i] = someStep(static_cast<int>(i));
    int turns = 20 + below(180 / static_cast<int>(body.size())), turnsABatch = 1 << below(5);
    bool swaps = below(3) > 0;
    for (int turn = 1; turn <= turns && !HasFailure(); turn++) {
      for (const Step &step : body)
        step(turn);
      if (swaps)
        std::swap(cells[0], cells[1]);
      if (turn % turnsABatch == 0)
        flush();
      if (below(25) == 0)
        disturb();
    }
    for (const Twin &each : {cells[0], cells[1], cells[2], total})
      expectSame(each);
  }

  std::mt19937 random{static_cast<unsigned>(GetParam())};
  Volume volume{};
  Twin cells[3], total, where;
  CUstream streams[3]{};
  CUevent event = nullptr;
};

TEST_P(Loop, MatchesOneDevice) {
  volume = below(2) ? Volume{17 + below(30), 17 + below(30), 1}
                    : Volume{5 + below(6), 5 + below(6), 10 + below(20)};
  for (Twin &each : cells)
    each = noise(volume.size(), random());
  total = twin({0});
  where = twin(someIndices());
  OK(cuStreamCreate(&streams[1], CU_STREAM_DEFAULT));
  OK(cuStreamCreate(&streams[2], CU_STREAM_NON_BLOCKING));
  OK(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
  for (int loop = 0; loop < 2; loop++)
    runLoop();
  EXPECT_GT(GraphLaunches::calls, 0);
}

int seedCount() noexcept {
  const char *wanted = getenv("LOOP_SEEDS");
  return wanted ? static_cast<int>(strtol(wanted, nullptr, 10)) : 4 * ModeCount;
}

INSTANTIATE_TEST_SUITE_P(Seeds, Loop, testing::Range(0, seedCount()));

} // namespace
