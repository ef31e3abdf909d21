// The emulator is the proof of the multi-GPU path, so it must refuse what hardware refuses.
#include <cuda.h>
#include <gtest/gtest.h>
#include <jansson.h>

#include <utility>

extern "C" {
#include "runtime/emulator/extension.h"
#include "support/text.h"
}

#define OK(call) ASSERT_EQ(call, CUDA_SUCCESS)

namespace {

constexpr size_t granule = 2 << 20;

class Emulator : public testing::Test {
protected:
  void SetUp() override {
    setenv("GRIDSPLIT_EMULATOR", "check=1,work=counted,arch=90:90:52:75:90,busy=11:13", 1);
    OK(cuInit(0));
    for (int device = 1; device >= 0; device--) {
      OK(cuDevicePrimaryCtxRetain(&contexts[device], device));
      OK(cuCtxSetCurrent(contexts[device]));
      OK(cuStreamCreate(&streams[device], CU_STREAM_NON_BLOCKING));
    }
    CUmodule module = nullptr;
    OK(cuModuleLoad(&module, SAMPLES "/stencil.ptx"));
    OK(cuModuleGetFunction(&stencil, module, "stencil5"));
  }
  void TearDown() override {
    OK(cuCtxSetCurrent(nullptr));
    for (int device : {0, 1})
      OK(cuDevicePrimaryCtxRelease(device));
  }

  static CUresult grant(CUdeviceptr address, int reader) {
    CUmemAccessDesc access{{CU_MEM_LOCATION_TYPE_DEVICE, reader},
                           CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    return cuMemSetAccess(address, granule, &access, 1);
  }

  /// Two granules of addresses, of which the first is backed on `owner` and open to `readers`.
  static CUdeviceptr map(int owner, std::initializer_list<int> readers) {
    CUdeviceptr address = 0;
    CUmemGenericAllocationHandle handle = 0;
    CUmemAllocationProp properties{};
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, owner};
    EXPECT_EQ(cuMemCreate(&handle, granule / 2, &properties, 0), CUDA_ERROR_INVALID_VALUE);
    EXPECT_FALSE(cuMemAddressReserve(&address, 2 * granule, 0, 0, 0) ||
                 cuMemCreate(&handle, granule, &properties, 0) ||
                 cuMemMap(address, granule, 0, handle, 0));
    for (int reader : readers)
      EXPECT_EQ(grant(address, reader), CUDA_SUCCESS);
    return address;
  }

  /// Reads 3 x 3 floats at `in`, and writes the middle one at `out`.
  CUresult relax(CUdeviceptr in, CUdeviceptr out) {
    int side = 3;
    void *arguments[] = {&in, &out, &side, &side};
    CUresult result = cuLaunchKernel(stencil, 1, 1, 1, 3, 3, 1, 0, streams[0], arguments, nullptr);
    return result ? result : cuStreamSynchronize(streams[0]);
  }

  CUcontext contexts[2]{};
  CUstream streams[2]{};
  CUfunction stencil = nullptr;
};

TEST_F(Emulator, WorkNeedsItsOwnContext) {
  CUevent event = nullptr;
  CUdeviceptr address = map(0, {0, 1});
  OK(cuEventCreate(&event, 0));
  EXPECT_EQ(cuEventRecord(event, streams[1]), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(cuMemsetD8Async(address, 0, 1, streams[1]), CUDA_ERROR_INVALID_HANDLE);
  OK(cuCtxSetCurrent(contexts[1]));
  EXPECT_EQ(relax(address, address), CUDA_ERROR_INVALID_HANDLE);
  size_t offset = 0;
  EXPECT_EQ(cuFuncGetParamInfo(stencil, 0, &offset, nullptr), CUDA_ERROR_INVALID_HANDLE);
  OK(cuCtxSetCurrent(nullptr));
  EXPECT_EQ(cuMemAlloc(&address, 1), CUDA_ERROR_INVALID_CONTEXT);
}

TEST_F(Emulator, CopiesNeedBackingAndRights) {
  CUdeviceptr own = map(0, {0, 1}), closed = map(1, {1}), open = map(1, {0, 1});
  EXPECT_EQ(cuMemcpyDtoDAsync(own, closed, 4, streams[0]), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemcpyDtoDAsync(own, open, granule + 1, streams[0]), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemsetD8Async(map(0, {}), 0, 1, streams[0]), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemcpyDtoDAsync(map(0, {0}), open, 4, streams[0]), CUDA_ERROR_INVALID_VALUE);
  OK(cuMemcpyDtoDAsync(own, open, granule, streams[0]));
}

TEST_F(Emulator, AKernelFaultsOnAnotherDevicesMemoryAndTheFaultSticks) {
  CUdeviceptr own = map(0, {0});
  OK(relax(own, own));
  EXPECT_EQ(relax(map(1, {1}), own), CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
}

TEST_F(Emulator, AKernelFaultsPastItsBacking) {
  CUdeviceptr own = map(0, {0});
  EXPECT_EQ(relax(own + granule - 20, own), CUDA_ERROR_ILLEGAL_ADDRESS);
}

TEST_F(Emulator, FreshMemoryIsPoisonedAndOutOfTheHostsReach) {
  CUdeviceptr own = map(0, {0});
  unsigned word = 0;
  OK(cuMemcpyDtoHAsync(&word, own, sizeof word, streams[0]));
  OK(cuStreamSynchronize(streams[0]));
  EXPECT_EQ(word, 0xDBDBDBDB);
  EXPECT_DEATH(*reinterpret_cast<volatile char *>(own) = 0, "");
}

TEST_F(Emulator, ADeviceHasAtMostEightPeers) {
  for (int peer = 20; peer < 28; peer++)
    peer % 2 ? map(peer, {0}) : map(0, {peer});
  EXPECT_EQ(grant(map(9, {}), 0), CUDA_ERROR_TOO_MANY_PEERS);
  EXPECT_EQ(grant(map(0, {}), 9), CUDA_ERROR_TOO_MANY_PEERS);
}

TEST_F(Emulator, DevicesOfTwoGenerationsAreNoPeers) {
  int can = 1;
  OK(cuDeviceCanAccessPeer(&can, 0, 3));
  EXPECT_EQ(can, 0);
  EXPECT_EQ(grant(map(3, {}), 0), CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
}

TEST_F(Emulator, AnAtomicFaultsOverALinkThatCarriesNone) {
  CUmodule module = nullptr;
  CUfunction scatter = nullptr;
  CUdeviceptr own = map(0, {0}), remote = map(1, {0, 1});
  OK(cuModuleLoad(&module, SAMPLES "/../tests/kernels.ptx"));
  OK(cuModuleGetFunction(&scatter, module, "scatter"));
  auto add = [&](CUdeviceptr indices, CUdeviceptr totals) {
    int one = 1;
    void *arguments[] = {&indices, &totals, &one, &one};
    EXPECT_FALSE(cuLaunchKernel(scatter, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    return cuCtxSynchronize();
  };
  OK(add(remote, own));
  EXPECT_EQ(add(own, remote), CUDA_ERROR_ILLEGAL_ADDRESS);
}

TEST_F(Emulator, OnlyAWaitOrdersTwoStreams) {
  CUdeviceptr own = map(0, {0});
  CUstream second = nullptr;
  CUevent event = nullptr;
  OK(cuStreamCreate(&second, CU_STREAM_NON_BLOCKING));
  OK(cuEventCreate(&event, 0));
  int overtaken[2] = {};
  for (unsigned round = 0; round < 400; round++) {
    unsigned seen = 0;
    OK(cuMemsetD32Async(own, round, 1, streams[0]));
    OK(cuEventRecord(event, streams[0]));
    OK(round % 2 ? cuStreamWaitEvent(second, event, 0) : CUDA_SUCCESS);
    OK(cuMemcpyDtoHAsync(&seen, own, sizeof seen, second));
    OK(cuCtxSynchronize());
    overtaken[round % 2] += seen != round;
  }
  EXPECT_GT(overtaken[0], 20);
  EXPECT_LT(overtaken[0], 180);
  EXPECT_EQ(overtaken[1], 0);
}

TEST_F(Emulator, CheckAbortsOnAWrongFootprint) {
  CUdeviceptr own = map(0, {0});
  auto runWith = [&](int64_t readable, int64_t promised, int rank = 0) {
    const gs_box boxes[] = {{0, GS_READ, {}, false, false, 0, readable, 0, {}},
                            {1, GS_WRITE, {}, false, true, 64 + 16, promised, rank, {{12, 2}}}};
    gridsplit_emulator_expect(boxes, 2, own);
    return relax(own, own + 64);
  };
  OK(runWith(32, 4));
  EXPECT_DEATH(runWith(31, 4), "reads .* outside its footprint");
  EXPECT_DEATH(runWith(32, 3), "writes .* outside its footprint");
  EXPECT_DEATH(runWith(32, 5), "did not write byte 4");
  EXPECT_DEATH(runWith(32, 4, 1), "did not write byte 12");
}

TEST_F(Emulator, CodeForANewerDeviceDoesNotLoad) {
  char *file = gs_read_file(SAMPLES "/stencil.ptx");
  std::string ptx = file, notes = ptx.substr(ptx.find("// gridsplit-emulator: "));
  free(file);
  for (int device : {2, 3}) {
    int major = 0, minor = 0;
    CUcontext context = nullptr;
    CUmodule module = nullptr;
    OK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    OK(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    bool isOld = device == 2;
    EXPECT_EQ(10 * major + minor, isOld ? 52 : 75);
    OK(cuDevicePrimaryCtxRetain(&context, device));
    OK(cuCtxSetCurrent(context));
    EXPECT_EQ(cuModuleLoadData(&module, ptx.c_str()),
              isOld ? CUDA_ERROR_INVALID_PTX : CUDA_SUCCESS);
    EXPECT_EQ(cuModuleLoadData(&module, notes.c_str()),
              isOld ? CUDA_ERROR_NO_BINARY_FOR_GPU : CUDA_SUCCESS);
    OK(cuDevicePrimaryCtxRelease(device));
  }
}

TEST_F(Emulator, ABusyDeviceRefusesAContext) {
  CUcontext context = nullptr;
  EXPECT_EQ(cuDevicePrimaryCtxRetain(&context, 11), CUDA_ERROR_DEVICE_UNAVAILABLE);
  EXPECT_EQ(cuDevicePrimaryCtxRetain(&context, 13), CUDA_ERROR_DEVICE_UNAVAILABLE);
  OK(cuDevicePrimaryCtxRetain(&context, 12));
  OK(cuDevicePrimaryCtxRelease(12));
}

TEST_F(Emulator, TimeFollowsTheInstructionsThatRan) {
  CUmodule module = nullptr;
  CUfunction advance = nullptr;
  CUevent start = nullptr, end = nullptr;
  CUdeviceptr bodies = map(0, {0});
  OK(cuModuleLoad(&module, SAMPLES "/nbody.ptx"));
  OK(cuModuleGetFunction(&advance, module, "advance"));
  OK(cuEventCreate(&start, 0));
  OK(cuEventCreate(&end, 0));
  // Each thread loops over all bodies.
  auto timeOf = [&](unsigned blocks, unsigned threads, int count) {
    void *arguments[] = {&bodies, &bodies, &bodies, &count};
    float time = 0;
    EXPECT_FALSE(
        cuEventRecord(start, streams[0]) ||
        cuLaunchKernel(advance, blocks, 1, 1, threads, 1, 1, 0, streams[0], arguments, nullptr) ||
        cuEventRecord(end, streams[0]) || cuEventSynchronize(end) ||
        cuEventElapsedTime(&time, start, end));
    return time;
  };
  float one = timeOf(1, 1, 4096);
  EXPECT_NEAR(timeOf(1, 1, 8192) / one, 2, 0.1);
  EXPECT_NEAR(timeOf(1, 64, 4096) / one, 1, 0.01);
  EXPECT_NEAR(timeOf(6, 64, 4096) / one, 3, 0.1);
}

class NodeGraph : public Emulator {
protected:
  void SetUp() override {
    Emulator::SetUp();
    OK(cuGraphCreate(&graph, 0));
    cells = map(0, {0});
  }

  void TearDown() override {
    OK(cuGraphDestroy(graph));
    OK(executable ? cuGraphExecDestroy(executable) : CUDA_SUCCESS);
    Emulator::TearDown();
  }

  /// A node that relaxes the grid with index `from` into the middle of the one with index `to`.
  const CUDA_KERNEL_NODE_PARAMS *step(int from, int to) {
    in = grid(from), out = grid(to);
    description = {stencil, 1, 1, 1, 3, 3, 1, 0, arguments, nullptr, nullptr, nullptr};
    return &description;
  }

  CUdeviceptr grid(int index) const { return cells + 64 * index; }

  /// Makes the first grid all ones and the next two all zeros.
  void start() {
    OK(cuMemsetD32Async(grid(0), 0x3F800000, 16, streams[0]));
    OK(cuMemsetD32Async(grid(1), 0, 32, streams[0]));
  }

  bool hasChanged(int index) {
    unsigned middle = 0;
    EXPECT_FALSE(cuMemcpyDtoHAsync(&middle, grid(index) + 16, sizeof middle, streams[0]) ||
                 cuStreamSynchronize(streams[0]));
    return middle != 0;
  }

  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
  CUgraphNode first = nullptr, second = nullptr;
  CUdeviceptr cells = 0, in = 0, out = 0;
  int side = 3;
  void *arguments[4] = {&in, &out, &side, &side};
  CUDA_KERNEL_NODE_PARAMS description{};
};

TEST_F(NodeGraph, OnlyAnEdgeOrdersTwoNodes) {
  int overtaken[2] = {};
  for (int edges : {0, 1}) {
    OK(cuGraphAddKernelNode(&first, graph, nullptr, 0, step(0, 1)));
    OK(cuGraphAddKernelNode(&second, graph, &first, edges, step(1, 2)));
    OK(cuGraphInstantiate(&executable, graph, 0));
    OK(cuGraphDestroy(graph));
    for (int round = 0; round < 100; round++) {
      start();
      OK(cuGraphLaunch(executable, streams[0]));
      overtaken[edges] += !hasChanged(2);
    }
    OK(cuGraphExecDestroy(std::exchange(executable, nullptr)));
    OK(cuGraphCreate(&graph, 0));
  }
  EXPECT_GT(overtaken[0], 10);
  EXPECT_EQ(overtaken[1], 0);
}

TEST_F(NodeGraph, AnUpdateSparesEarlierLaunchesAndSoDoesDestruction) {
  OK(cuGraphAddKernelNode(&first, graph, nullptr, 0, step(0, 1)));
  OK(cuGraphInstantiate(&executable, graph, 0));
  start();
  OK(cuGraphLaunch(executable, streams[0]));
  OK(cuGraphExecKernelNodeSetParams(executable, first, step(0, 2)));
  EXPECT_TRUE(hasChanged(1) && !hasChanged(2));
  start();
  OK(cuGraphLaunch(executable, streams[0]));
  OK(cuGraphExecDestroy(std::exchange(executable, nullptr)));
  EXPECT_TRUE(!hasChanged(1) && hasChanged(2));
}

TEST_F(NodeGraph, ANodeNeedsItsOwnContextAndSoundEdges) {
  OK(cuGraphAddKernelNode(&first, graph, nullptr, 0, step(0, 1)));
  const CUgraphNode twice[] = {first, first};
  EXPECT_EQ(cuGraphAddKernelNode(&second, graph, twice, 2, step(1, 2)), CUDA_ERROR_INVALID_VALUE);
  CUgraph other = nullptr;
  OK(cuGraphCreate(&other, 0));
  EXPECT_EQ(cuGraphAddKernelNode(&second, other, &first, 1, step(1, 2)), CUDA_ERROR_INVALID_VALUE);
  OK(cuGraphDestroy(other));
  OK(cuGraphInstantiate(&executable, graph, 0));
  OK(cuCtxSetCurrent(contexts[1]));
  EXPECT_EQ(cuGraphAddKernelNode(&second, graph, nullptr, 0, step(1, 2)),
            CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(cuGraphExecKernelNodeSetParams(executable, first, step(0, 2)),
            CUDA_ERROR_INVALID_VALUE);
}

} // namespace
