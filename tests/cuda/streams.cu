// Ordering between streams, host functions, graphs and special launches.
#include "expect.h"

#include <atomic>
#include <chrono>
#include <thread>

constexpr size_t bytes = n * sizeof(unsigned);

static cudaStream_t newStream(unsigned flags = cudaStreamDefault) {
  cudaStream_t stream;
  CHECK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

static void fillSlowly(void *memory) {
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  std::iota(static_cast<unsigned *>(memory), static_cast<unsigned *>(memory) + n, 7);
}

// Blocking stream, then the legacy stream, then another blocking stream. The copy is as small as
// a piece of a large one, which the driver alone would read too early.
static void legacyOrderIsTransitive() {
  unsigned *a = spread(0), *b = spread(0), *cells = spread(0);
  for (int variant = 0; variant < 2; variant++) {
    unsigned *memory = pinned();
    cudaStream_t first = newStream(), second = newStream();
    memset(memory, 0, bytes);
    CHECK(cudaLaunchHostFunc(first, fillSlowly, memory));
    if (variant == 0)
      launchReverse(a, b, 0, cudaStreamLegacy);
    else
      CHECK(cudaMemsetAsync(b + 1, 0, 4, cudaStreamLegacy) ||
            cudaMemsetAsync(a + n - 1, 0, 4, cudaStreamLegacy));

    CHECK(cudaMemcpyAsync(cells, memory, bytes, cudaMemcpyHostToDevice, second));
    CHECK(cudaDeviceSynchronize());
    EXPECT(download(cells) == counting(7));
  }
}

static void aBlockedStreamHoldsNoOtherUp() {
  static std::atomic<bool> released;
  cudaStream_t blocked = newStream(cudaStreamNonBlocking), other = newStream(cudaStreamNonBlocking);
  unsigned *a = spread(0), *b = spread(0), *memory = pinned();
  auto roundTrip = [&] {
    launchReverse(a, b, 1, other);
    launchReverse(b, a, 1, other);
    CHECK(cudaMemcpyAsync(memory, a, bytes, cudaMemcpyDeviceToHost, other) ||
          cudaStreamSynchronize(other));
  };
  roundTrip();
  roundTrip();
  CHECK(cudaLaunchHostFunc(
      blocked,
      [](void *) {
        while (!released)
          std::this_thread::yield();
      },
      nullptr));
  roundTrip();
  EXPECT(Words(memory, memory + n) == counting(6) && cudaStreamQuery(blocked) == cudaErrorNotReady);
  CHECK(cudaGetLastError());
  released = true;
  CHECK(cudaStreamSynchronize(blocked));
}

static void twoStreamsNeedOneStaleRange() {
  cudaStream_t streams[] = {newStream(cudaStreamNonBlocking), newStream(cudaStreamNonBlocking)};
  unsigned *outs[] = {spread(0), spread(0)}, *back = spread(0);
  cudaEvent_t never;
  CHECK(cudaEventCreate(&never) || cudaEventQuery(never) || cudaStreamWaitEvent(streams[0], never));
  for (unsigned round = 0; round < 8; round++) {
    unsigned *in = spread(round);
    launchReverse(in, outs[0], 0, streams[0]);
    launchReverse(in, outs[1], 0, streams[1]);
    launchReverse(outs[1], back, 0, streams[1]);
    CHECK(cudaStreamSynchronize(streams[1]));
    EXPECT(download(back) == counting(round));
    CHECK(cudaDeviceSynchronize());
  }
}

static void callbacksSeeTheirStream() {
  static cudaStream_t seen;
  for (cudaStream_t stream : {newStream(), cudaStream_t{}}) {
    CHECK(cudaStreamAddCallback(
        stream, [](cudaStream_t own, cudaError_t, void *) { seen = own; }, nullptr, 0));
    CHECK(cudaStreamSynchronize(stream));
    EXPECT(seen == stream);
  }
}

static void capturesAcrossStreams() {
  cudaStream_t origin = newStream(), side = newStream();
  unsigned *a = spread(0), *b = spread(0), *c = spread(0), *fresh = nullptr;
  cudaEvent_t event;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK(cudaEventCreate(&event) || cudaStreamBeginCapture(origin, cudaStreamCaptureModeRelaxed));
  launchReverse(a, b, 1, origin);
  CHECK(cudaEventRecord(event, origin) || cudaStreamWaitEvent(side, event) ||
        cudaMalloc(&fresh, bytes));
  launchReverse(b, fresh, 1, side);
  CHECK(cudaMemcpyAsync(a, fresh, bytes, cudaMemcpyDeviceToDevice, side));
  CHECK(cudaEventRecord(event, side) || cudaStreamWaitEvent(origin, event) ||
        cudaStreamEndCapture(origin, &graph));
  CHECK(cudaGraphInstantiate(&executable, graph, 0) || cudaGraphDestroy(graph));
  EXPECT(download(a) == counting(0));
  for (int round = 0; round < 3; round++) {
    CHECK(cudaGraphLaunch(executable, origin));
    launchReverse(a, c, 10, origin);
    launchReverse(c, a, 0, origin);
  }
  CHECK(cudaStreamSynchronize(origin) || cudaGraphExecDestroy(executable));
  EXPECT(download(a) == counting(36));
}

static void specialLaunches() {
  unsigned *a = spread(0), *b = spread(0), add = 1;
  int count = n;
  void *arguments[] = {&a, &b, &count, &add};
  CHECK(cudaLaunchCooperativeKernel(reinterpret_cast<void *>(reverse), dim3(10), dim3(512),
                                    arguments));
  cudaLaunchAttribute attribute = {};
  attribute.id = cudaLaunchAttributePriority;
  cudaLaunchConfig_t configuration = {dim3(10), dim3(512), 0, nullptr, &attribute, 1};
  CHECK(cudaLaunchKernelEx(&configuration, reverse, b, a, n, 2));
  EXPECT(download(a) == counting(3));
}

// A wide footprint in one thread moves buffers that another is freeing.
static __global__ void gather(const unsigned *table, const unsigned *index, unsigned *out) {
  out[blockIdx.x] = table[index[blockIdx.x]];
}

static void freeingBesideWideLaunches() {
  std::thread freeing([] {
    for (int round = 0; round < 20; round++)
      CHECK(cudaFree(upload(Words(600000, 1))));
  });
  // The biased pointer lands in the buffer before the table.
  unsigned *index = upload(counting(1000, 64)), *before = spread(0), *table = spread(50),
           *out = spread(0);
  for (int round = 0; round < 40; round++)
    gather<<<64, 1>>>(table - 1000, index, out);
  freeing.join();
  EXPECT(download(out, 64) == counting(50, 64) && download(before) == counting(0));
}

// The runtime's own questions about the first launches' times must not ruin the capture.
static void aCaptureFollowsAWarmUp() {
  unsigned *in = upload(counting(0)), *out = upload(Words(n));
  cudaStream_t stream = newStream();
  for (int launches = 1; launches <= 6; launches++) {
    cudaGraph_t graph;
    for (int i = 0; i < launches; i++)
      launchReverse(in, out, 0, stream);
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < 3; i++)
      launchReverse(in, out, 0, stream);
    CHECK(cudaStreamEndCapture(stream, &graph) || cudaGraphDestroy(graph));
  }
}

// Each thread may get its predecessor's identity, and each stream its predecessor's handle.
static void temporariesOutliveTheirStreams() {
  constexpr unsigned jobs = 16;
  unsigned *in = upload(counting(0)), *out = upload(Words(jobs * n));
  auto job = [&](unsigned number, cudaStream_t stream) {
    unsigned *temporary = nullptr;
    CHECK(cudaMallocAsync(&temporary, bytes, stream));
    launchReverse(in, temporary, number * n, stream);
    launchReverse(temporary, out + number * n, 0, stream);
    CHECK(cudaFreeAsync(temporary, stream));
  };
  for (unsigned number = 0; number < jobs; number += 2) {
    std::thread(job, number, cudaStreamPerThread).join();
    cudaStream_t stream = newStream();
    job(number + 1, stream);
    CHECK(cudaStreamDestroy(stream));
  }
  CHECK(cudaDeviceSynchronize());
  EXPECT(download(out, jobs * n) == counting(0, jobs * n));
}

static void freeingWaitsForNoHostFunction() {
  static std::atomic<bool> released;
  cudaStream_t blocked = newStream(cudaStreamNonBlocking), other = newStream(cudaStreamNonBlocking);
  std::vector<void *> buffers(100);
  for (void *&buffer : buffers)
    CHECK(cudaMallocAsync(&buffer, bytes, other));
  auto wait = [](void *) {
    while (!released)
      std::this_thread::yield();
  };
  CHECK(cudaLaunchHostFunc(blocked, wait, nullptr));
  for (void *buffer : buffers)
    CHECK(cudaFreeAsync(buffer, other));
  size_t available = 0, total = 0;
  CHECK(cudaMemGetInfo(&available, &total));
  released = true;
  CHECK(cudaDeviceSynchronize());
}

static __global__ void poll(const volatile unsigned *flag, unsigned *out) {
  while (!*flag)
    continue;
  out[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

/// The emulator runs one kernel at a time, so there the flag must be up from the start.
static void anotherStreamRaisesAFlag(unsigned start) {
  unsigned *flag = upload({start}), *out = upload(Words(32)), *one = pinned();
  unsigned *a = spread(0), *b = spread(0);
  cudaStream_t first = newStream(cudaStreamNonBlocking), second = newStream(cudaStreamNonBlocking);
  *one = 1;
  poll<<<2, 16, 0, first>>>(flag, out);
  launchReverse(a, b, 0, second);
  CHECK(cudaMemcpyAsync(flag, one, sizeof *one, cudaMemcpyHostToDevice, second));
  CHECK(cudaDeviceSynchronize());
  launchReverse(b, a, 1);
  EXPECT(download(out, 32) == Words(32, 1) && download(a) == counting(1));
}

int main(int argc, char **argv) {
  return runTests(argc, argv,
                  {{"warm-up", aCaptureFollowsAWarmUp},
                   {"transitive", legacyOrderIsTransitive},
                   {"blocked", aBlockedStreamHoldsNoOtherUp},
                   {"stale-range", twoStreamsNeedOneStaleRange},
                   {"callbacks", callbacksSeeTheirStream},
                   {"capture", capturesAcrossStreams},
                   {"special", specialLaunches},
                   {"temporaries", temporariesOutliveTheirStreams},
                   {"held-frees", freeingWaitsForNoHostFunction},
                   {"raised-flag-alone", [] { anotherStreamRaisesAFlag(1); }},
                   {"flag-alone", [] { anotherStreamRaisesAFlag(0); }},
                   {"freeing", freeingBesideWideLaunches}});
}
