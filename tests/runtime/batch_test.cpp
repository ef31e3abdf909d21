// Launches that wait, graphs, and replays. A batch is replayed once it has come a few times.
#include "tests/runtime/batch_fixture.h"

#include <functional>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace {

constexpr int n = 1024, rounds = 10;

class Batches : public Twins {
protected:
  /// Long enough for any machine.
  template <typename Condition> static bool comesTrue(Condition condition) {
    for (int i = 0; i < 30000 && !condition(); i++)
      usleep(1000);
    return condition();
  }
};

TEST_F(Batches, ALoopBecomesOneGraphLaunchABatch) {
  Twin a = noise(n), b = noise(n);
  for (int round = 0; round < rounds; round++)
    blurBothWays(a, b);
  KernelLaunches kernels;
  int before = GraphLaunches::calls;
  for (int round = 0; round < rounds; round++)
    blurBothWays(a, b);
  EXPECT_EQ(GraphLaunches::calls - before, rounds);
  EXPECT_EQ(kernels.calls, 0);
  expectSame(a);
}

TEST_F(Batches, ReplaysCountWhatSingleLaunchesDo) {
  Twin a = noise(n), b = noise(n), total = twin({0});
  const gs_kernel_record *record = gs_report_kernel("blur");
  auto counters = [&] {
    return std::vector{blocksRun(),
                       record->launches,
                       record->split_launches,
                       gs_report.device_to_device,
                       gs_report.device_to_host,
                       gs_report.through_host,
                       gs_report.devices[1].launches};
  };
  auto count = [&] {
    std::vector<uint64_t> before = counters();
    for (int round = 0; round < rounds; round++) {
      blur(a, b), blur(b, a), addUp(a, total);
      EXPECT_EQ(download(total.device, 1), total.host);
    }
    std::vector<uint64_t> after = counters();
    std::transform(after.begin(), after.end(), before.begin(), after.begin(), std::minus());
    return after;
  };
  count();
  std::vector<uint64_t> replayed = count();
  int graphs = GraphLaunches::calls;
  gs_settings_in_use.batch_off = true;
  EXPECT_EQ(count(), replayed);
  EXPECT_EQ(GraphLaunches::calls, graphs);
  EXPECT_GT(graphs, 0);
}

TEST_F(Batches, AReplayTakesNewArguments) {
  Twin a = noise(n), b = noise(n);
  for (int round = 0; round < 3 * rounds; round++)
    blurBothWays(a, b, 2, round / 2 % 5);
  expectSame(a);
  EXPECT_GT(GraphLaunches::calls, 2 * rounds);
}

TEST_F(Batches, AReplayNeedsTheDataWhereItWas) {
  Twin a = noise(n), b = noise(n);
  for (int round = 0; round < 4 * rounds; round++) {
    blurBothWays(a, b);
    if (round % 8 == 7) {
      EXPECT_EQ(run("reverse", linear(n), b.device, a.device, n, 0), "split");
      a.host.assign(b.host.rbegin(), b.host.rend());
    }
  }
  expectSame(a);
}

TEST_F(Batches, AReplayLeavesTheDataWhereItsCommandsWould) {
  Twin a = noise(n), b = noise(n);
  for (int round = 0; round < 2 * rounds; round++) {
    for (int i = 0; i < 2; i++)
      queue("reverse", linear(n), a.device, b.device, n, 0);
    b.host.assign(a.host.rbegin(), a.host.rend());
    expectSame(b);
    blurBothWays(a, b);
    expectSame(b);
  }
}

TEST_F(Batches, BuffersMayBeFreedAndComeBackAtTheSameAddress) {
  for (int life = 0; life < 3; life++) {
    // One is large enough to be unmapped.
    Twin a = noise(n, life), b = noise(n);
    CUdeviceptr large = 0;
    OK(cuMemAlloc(&large, 4 << 20));
    Twin c = {large, Words(n)};
    for (int round = 0; round < rounds; round++)
      blur(a, c), blur(c, b), blur(b, a), flush();
    expectSame(a);
    blur(a, c), blur(c, b);
    for (const Twin &cells : {a, b, c})
      OK(cuMemFree(cells.device));
  }
}

TEST_F(Batches, AModuleMayBeUnloadedWhileItsLaunchesWait) {
  Twin a = noise(n), b = noise(n);
  for (int life = 0; life < 2; life++) {
    for (int round = 0; round < rounds; round++)
      blurBothWays(a, b);
    blur(a, b), blur(b, a);
    Spy<&gs_driver_table::cuGraphExecDestroy> destroyed;
    OK(cuModuleUnload(module));
    EXPECT_GT(destroyed.calls, 0);
    OK(cuModuleLoadData(&module, ptx().c_str()));
    functions.clear();
  }
  expectSame(a);
}

TEST_F(Batches, ConstantsChangeBetweenReplays) {
  Twin a = noise(n), b = noise(n);
  for (int round = 0; round < 4 * rounds; round++) {
    if (round % 8 == 7)
      setWeight(round);
    weigh(a, b), weigh(b, a), flush();
  }
  expectSame(a);
  EXPECT_GT(GraphLaunches::calls, rounds);
}

TEST_F(Batches, AReplayThatWritesIndicesEndsTheInspectorsAnswer) {
  // Wider than a stripe, so that each device holds only a part.
  Twin in = noise(8 * n), out = noise(n), where = twin(counting(n)), spare = noise(n);
  Twin tables[] = {twin(counting(n)), twin(counting(n, 7 * n))}, other = noise(8 * n);
  for (int round = 0; round < rounds; round++) {
    copy(tables[round % 2], where, 0, n), copy(where, spare, 0, n), flush();
    for (int again = 0; again < 5; again++) {
      copy(other, in, 0, 8 * n), flush();
      gather(where, in, out), flush();
      fill(other, 0, 8 * n, 5 * round + again), flush();
    }
    expectSame(out);
  }
  EXPECT_GT(gs_report_kernel("gather")->split_launches, 0);
}

TEST_F(Batches, SmallMovesOfAnyAlignmentJoinTheGraph) {
  Twin a = noise(n), b = noise(n);
  for (int round = 0; round < rounds; round++) {
    blur(a, b);
    char *bytes = reinterpret_cast<char *>(b.host.data());
    OK(cuMemsetD8Async(b.device + 1, 0xAB, 1001, stream));
    std::fill_n(bytes + 1, 1001, 0xAB);
    OK(cuMemsetD16Async(b.device + 998, 0x1234, 501, stream));
    for (int i = 0; i < 1002; i++)
      bytes[998 + i] = i % 2 ? 0x12 : 0x34;
    OK(cuMemcpyDtoDAsync(b.device + 2003, b.device + 990, 777, stream));
    std::copy_n(bytes + 990, 777, bytes + 2003);
    blur(b, a), flush();
  }
  expectSame(a);
  EXPECT_GT(GraphLaunches::calls, 0);
}

TEST_F(Batches, ALargeCopyInterruptsTheTape) {
  constexpr int large = 9 << 18;
  Twin a = noise(n), b = noise(n);
  CUdeviceptr from = 0, to = 0;
  OK(cuMemAlloc(&from, 4 * large));
  OK(cuMemAlloc(&to, 4 * large));
  Twin head = {from, Words(n)}, copied = {to, Words(n)};
  for (int round = 0; round < 6; round++) {
    blur(a, b), blur(b, head);
    OK(cuMemcpyDtoDAsync(to, from, 4 * large, stream));
    copied.host = head.host;
    blur(copied, b), blur(b, a);
  }
  expectSame(a);
}

TEST_F(Batches, AFailureAfterTheCallsHaveReturnedSticks) {
  Twin a = noise(n), b = noise(n);
  for (int round = 0; round < rounds; round++)
    weigh(a, b), weigh(b, a), flush();
  GraphLaunches::before = [] { return CUDA_ERROR_OUT_OF_MEMORY; };
  weigh(a, b), weigh(b, a);
  // The launches have reported success, so their loss must never go unnoticed.
  EXPECT_EQ(cuStreamSynchronize(stream), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(cuMemcpyDtoH(a.host.data(), a.device, 4), CUDA_ERROR_OUT_OF_MEMORY);
}

TEST_F(Batches, AnInvalidLaunchFailsAtItsOwnCall) {
  Twin a = noise(n), b = noise(n);
  for (int round = 0; round < rounds; round++)
    blurBothWays(a, b);
  Shape greedy = linear(n), empty = linear(0);
  greedy.sharedBytes = 1 << 20;
  for (const Shape &shape : {greedy, greedy, empty}) {
    blur(a, b), blur(b, a);
    EXPECT_EQ(launch("blur", shape, a.device, b.device, n, 1, 0.F), CUDA_ERROR_INVALID_VALUE);
  }
  expectSame(a);
}

TEST_F(Batches, WaitingWorkStartsWithNoFurtherCall) {
  Twin a = noise(n), b = noise(n);
  blurBothWays(a, b, 1);
  KernelLaunches kernels;
  for (int round = 0; round < 2; round++) {
    int before = kernels.calls + GraphLaunches::calls;
    blur(a, b), blur(b, a);
    EXPECT_TRUE(comesTrue([&] { return kernels.calls + GraphLaunches::calls > before; }));
    flush();
  }
  expectSame(a);
}

TEST_F(Batches, AChildProcessNeverFindsTheLockTakenByTheRuntimesOwnThread) {
  Twin a = noise(n), b = noise(n);
  blurBothWays(a, b, 1);
  KernelLaunches kernels;
  GraphLaunches::before = kernels.before = [] {
    usleep(20000);
    return CUDA_SUCCESS;
  };
  int graphs = GraphLaunches::calls;
  blur(a, b), blur(b, a);
  ASSERT_TRUE(comesTrue([&] { return kernels.calls > 0 || GraphLaunches::calls > graphs; }));
  pid_t child = fork();
  if (child == 0) {
    // Even dlopen takes that lock.
    const char *name = nullptr;
    alarm(10);
    _exit(cuGetErrorName(CUDA_SUCCESS, &name));
  }
  int status = -1;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  expectSame(a);
}

TEST_F(Batches, EventsAndHostFunctionsFollowAGraph) {
  Twin a = noise(n), b = noise(n);
  CUstream other = nullptr;
  CUevent done = nullptr;
  struct Look {
    unsigned *pinned;
    Words seen;
  } look{};
  OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  OK(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
  OK(cuEventCreate(&done, 0));
  OK(cuMemAllocHost(reinterpret_cast<void **>(&look.pinned), 4 * n));
  for (int round = 0; round < rounds; round++) {
    blur(a, b), blur(b, a);
    OK(cuEventRecord(done, stream));
    OK(cuStreamWaitEvent(other, done, 0));
    OK(cuMemcpyDtoHAsync(look.pinned, a.device, 4 * n, other));
    auto keep = [](void *data) {
      Look *own = static_cast<Look *>(data);
      own->seen.assign(own->pinned, own->pinned + n);
    };
    OK(cuLaunchHostFunc(other, keep, &look));
    OK(cuStreamSynchronize(other));
    ASSERT_EQ(look.seen, a.host);
  }
  EXPECT_GT(GraphLaunches::calls, 0);
}

TEST_F(Batches, ACaptureTakesNoneOfTheLaunchesThatWait) {
  Twin a = noise(n), b = noise(n);
  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
  OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  for (int round = 0; round < rounds; round++)
    blurBothWays(a, b, 1);
  blur(a, b), blur(b, a);
  OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  blur(a, b), blur(b, a);
  OK(cuStreamEndCapture(stream, &graph));
  OK(cuGraphInstantiate(&executable, graph, 0));
  OK(cuGraphLaunch(executable, stream));
  for (int round = 0; round < rounds; round++)
    blurBothWays(a, b, 1);
  expectSame(a);
  OK(cuGraphExecDestroy(executable));
  OK(cuGraphDestroy(graph));
}

TEST_F(Batches, ThreadsLoopAtOnce) {
  CUfunction function = kernel("reverse");
  auto work = [&](int add, CUstream own) {
    OK(cuCtxSetCurrent(context));
    CUdeviceptr a = upload(counting(n)), b = upload(Words(n));
    int count = n;
    void *arguments[] = {&a, &b, &count, &add};
    for (int i = 1; i <= 60; i++, std::swap(a, b)) {
      OK(cuLaunchKernel(function, n / 32, 1, 1, 32, 1, 1, 0, own, arguments, nullptr));
      OK(i % 4 ? CUDA_SUCCESS : cuStreamSynchronize(own));
    }
    EXPECT_EQ(download(a, n), counting(n, 60 * add));
    OK(cuMemFree(a));
  };
  std::thread threads[] = {
      std::thread(work, 1, CU_STREAM_PER_THREAD), std::thread(work, 2, CU_STREAM_PER_THREAD),
      std::thread(work, 3, CU_STREAM_LEGACY), std::thread(work, 4, CU_STREAM_LEGACY)};
  for (std::thread &thread : threads)
    thread.join();
}

class AloneWithTinyLaunches : public Twins {
protected:
  void configure() override { gs_settings_in_use.split = GS_SPLIT_AUTO; }
};

// Launches that never repeat, and are too small to split, soon go without footprints.
TEST_F(AloneWithTinyLaunches, WhatTheyWroteReachesALaterSplit) {
  Twin a = noise(n / 4), b = noise(n / 4), fresh = {0, Words(n / 4)};
  for (int round = 1; round < 200; round++)
    blur(a, b, round, round), blur(b, a, round);
  OK(cuMemAlloc(&fresh.device, n));
  blur(a, fresh), flush();
  EXPECT_GT(GraphLaunches::calls, 0);
  EXPECT_EQ(gs_devices.open_count, 1);
  gs_devices.instructions_per_second = 1e3;
  mix(fresh, b, 1);
  expectSame(b);
  EXPECT_EQ(gs_report_kernel("mix")->split_launches, 1);
}

using AloneInABatch = Twins;

TEST_F(AloneInABatch, AFaultInsideAGraphSurfacesAndSticks) {
  CUdeviceptr out = upload(Words(n));
  for (int round = 0; round <= rounds; round++) {
    OK(cuCtxSynchronize());
    queue("trap_if_salty", linear(n), out, 0.F);
    queue("trap_if_salty", linear(n), out, round == rounds ? 1.F : 0.F);
  }
  int graphs = GraphLaunches::calls;
  EXPECT_EQ(cuStreamSynchronize(nullptr), CUDA_ERROR_LAUNCH_FAILED);
  EXPECT_GT(graphs, 0);
  EXPECT_EQ(cuMemAlloc(&out, 4), CUDA_ERROR_LAUNCH_FAILED);
}

TEST_F(AloneInABatch, ExitRunsWhatWaitsAndWhatLaterHandlersLaunch) {
  static std::function<void()> atExit;
  auto program = [&] {
    Twin a = noise(n), b = noise(n);
    atExit = [&] {
      blur(a, b);
      fprintf(stderr, "%lu launches\n", gs_report_kernel("blur")->launches);
      _exit(0);
    };
    // Before the first launch, so that it runs after the runtime's own.
    ASSERT_EQ(atexit([] { atExit(); }), 0);
    blur(a, b), blur(b, a), blur(a, b), blur(b, a);
    exit(1);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "5 launches");
}

TEST_F(AloneInABatch, LoopsRunOnADriverThatRefusesGraphs) {
  Spy<&gs_driver_table::cuGraphAddKernelNode> nodes;
  nodes.before = [] { return CUDA_ERROR_NOT_SUPPORTED; };
  Twin a = noise(n), b = noise(n);
  for (int round = 0; round < 2 * rounds; round++)
    blurBothWays(a, b, 2, round);
  expectSame(a);
  EXPECT_EQ(nodes.calls, 1);
  EXPECT_EQ(GraphLaunches::calls, 0);
}

} // namespace
