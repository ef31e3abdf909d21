// A program that is larger than a device. tests/programs/short_memory.sh sets the limits.
// DEVICE_BYTES is the memory of one device, and DEVICES their number.
#include "expect.h"

#include <atomic>
#include <cstdlib>
#include <dlfcn.h>
#include <thread>

static size_t number(const char *name) {
  const char *text = getenv(name);
  return text ? strtoull(text, nullptr, 10) : 0;
}

static size_t wordsIn(double devices) {
  return static_cast<size_t>(devices * static_cast<double>(number("DEVICE_BYTES"))) /
         sizeof(unsigned);
}

static size_t wordsInAll(double times) {
  return wordsIn(times * static_cast<double>(number("DEVICES")));
}

static unsigned blocksFor(size_t count) {
  return (count + 255) / 256;
}

static void reverseAll(const unsigned *in, unsigned *out, size_t count, unsigned add) {
  reverse<<<blocksFor(count), 256>>>(in, out, static_cast<int>(count), add);
}

static void queries() {
  size_t before = 0, after = 0, total = 0, combined = number("DEVICE_BYTES") * number("DEVICES");
  cudaDeviceProp properties;
  void *memory = nullptr;
  CHECK(cudaGetDeviceProperties(&properties, 0) || cudaMemGetInfo(&before, &total));
  EXPECT(total == combined && properties.totalGlobalMem == combined && before == combined);
  CHECK(cudaMalloc(&memory, combined / 4 * 3) || cudaMemGetInfo(&after, &total));
  EXPECT(before - after == combined / 4 * 3);
  CHECK(cudaFree(memory) || cudaMemGetInfo(&after, &total));
  EXPECT(after == before);
  EXPECT(cudaMalloc(&memory, size_t{1} << 46) == cudaErrorMemoryAllocation);
  EXPECT(cudaGetLastError() == cudaErrorMemoryAllocation);
}

/// The first buffer is whole on the primary before the second makes memory short.
static void copies() {
  size_t small = wordsIn(0.5), count = wordsInAll(1.5) | 1;
  unsigned *early = upload(counting(9, small));
  unsigned *a = upload(counting(0, count)), *b = upload(Words(count));
  reverseAll(a, b, count, 1);
  CHECK(cudaMemset(a, 0, count * sizeof *a));
  CHECK(cudaMemcpy(a + 3, b, (count - 5) * sizeof *a, cudaMemcpyDeviceToDevice));
  Words expected(count);
  for (size_t i = 3; i < count - 2; i++)
    expected[i] = count - (i - 3);
  EXPECT(download(a, count) == expected && download(early, small) == counting(9, small));
  CHECK(cudaFree(early) || cudaFree(a) || cudaFree(b));
}

__device__ unsigned total;

static __global__ void tally(const unsigned *in, unsigned *bins, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count && in[i] % 64 < 2)
    atomicAdd(in[i] % 64 ? &bins[i % 3] : &total, 1);
}

static __global__ void tallyInBins(const unsigned *in, unsigned *bins, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count && in[i] % 64 == 0)
    atomicAdd(&bins[3], 1);
}

static void reductions() {
  size_t count = wordsInAll(3) / 64 * 64;
  unsigned *values = upload(counting(0, count)), *bins = upload(Words(4)), sum = 0;
  tally<<<blocksFor(count), 256>>>(values, bins, static_cast<int>(count));
  tallyInBins<<<blocksFor(count), 256>>>(values, bins, static_cast<int>(count));
  Words found = download(bins, 4);
  CHECK(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
  EXPECT(sum == count / 64 && found[0] + found[1] + found[2] == sum && found[3] == sum);
  CHECK(cudaFree(values) || cudaFree(bins));
}

/// Its blocks take tickets, so it is never split.
static __global__ void addInTurn(unsigned *cells, unsigned *tickets, int count) {
  __shared__ unsigned ticket;
  if (threadIdx.x == 0)
    ticket = atomicAdd(tickets, 1);
  __syncthreads();
  int i = ticket * blockDim.x + threadIdx.x;
  if (i < count)
    cells[i] += 2;
}

static void wholeLaunches() {
  size_t count = wordsIn(1.5);
  unsigned *a = upload(counting(0, count)), *b = upload(Words(count)), *tickets = upload(Words(1));
  reverseAll(a, b, count, 1);
  addInTurn<<<blocksFor(count), 256>>>(b, tickets, static_cast<int>(count));
  reverseAll(b, a, count, 1);
  EXPECT(download(a, count) == counting(4, count));
  CHECK(cudaFree(a) || cudaFree(b) || cudaFree(tickets));
}

/// A graph runs on the primary, with everything gathered there, as a library call does.
static void gathering() {
  size_t count = wordsIn(1.5);
  unsigned *a = upload(counting(0, count)), *b = upload(Words(count));
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  reverseAll(a, b, count, 1);
  CHECK(cudaStreamCreate(&stream) || cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  reverse<<<blocksFor(count), 256, 0, stream>>>(b, a, static_cast<int>(count), 1);
  CHECK(cudaStreamEndCapture(stream, &graph) || cudaGraphInstantiate(&executable, graph, 0));
  CHECK(cudaGraphLaunch(executable, stream) || cudaStreamSynchronize(stream));
  reverseAll(a, b, count, 1);
  reverseAll(b, a, count, 1);
  EXPECT(download(a, count) == counting(4, count));
  CHECK(cudaFree(a) || cudaFree(b));
}

/// With no host memory to spare.
static void refusalAlone() {
  size_t count = wordsInAll(0.6);
  unsigned *tickets = upload(Words(1)), *cells = upload(counting(0, count));
  void *more = nullptr;
  EXPECT(cudaMalloc(&more, count * sizeof *cells) == cudaErrorMemoryAllocation);
  EXPECT(cudaGetLastError() == cudaErrorMemoryAllocation);
  addInTurn<<<blocksFor(count), 256>>>(cells, tickets, static_cast<int>(count));
  EXPECT(cudaGetLastError() == cudaErrorMemoryAllocation);
  EXPECT(download(cells, count) == counting(0, count) && download(tickets, 1) == Words(1));
}

/// Whatever was granted can be used, up to the last byte.
static void brimAlone() {
  size_t count = wordsIn(0.3) | 1;
  std::vector<unsigned *> buffers;
  for (unsigned *next; cudaMalloc(&next, count * sizeof *next) == cudaSuccess;)
    buffers.push_back(next);
  EXPECT(cudaGetLastError() == cudaErrorMemoryAllocation && buffers.size() > 2);
  for (unsigned *buffer : buffers)
    CHECK(cudaMemset(buffer, 1, count * sizeof *buffer));
  CHECK(cudaMemcpy(buffers[0], counting(0, count).data(), count * sizeof(unsigned),
                   cudaMemcpyHostToDevice));
  for (size_t i = 1; i < buffers.size(); i++) {
    reverseAll(buffers[i - 1], buffers[i], count, 1);
    CHECK(cudaGetLastError());
  }
  for (size_t i = 0; i < buffers.size(); i += 2)
    EXPECT(download(buffers[i], count) == counting(i, count));
}

/// A large buffer pushes a small one out to the host, and is then freed.
static void reliefAlone() {
  enum { COUNT = 600 };
  size_t bytes = wordsInAll(3) * sizeof(unsigned);
  unsigned *a = upload(counting(0, COUNT)), *b = upload(Words(COUNT));
  void *large = nullptr;
  CHECK(cudaMalloc(&large, bytes) || cudaMemset(large, 1, bytes) || cudaFree(large));
  reverseAll(a, b, COUNT, 1);
  reverseAll(b, a, COUNT, 1);
  EXPECT(download(a, COUNT) == counting(2, COUNT));
}

/// Code that is opened at run time cannot be refused, so the data must be gathered for it.
static void openingAlone() {
  size_t count = wordsInAll(0.3);
  unsigned *a = upload(counting(0, count)), *b = upload(Words(count));
  reverseAll(a, b, count, 1);
  EXPECT(dlopen("libm.so.6", RTLD_NOW));
  reverseAll(b, a, count, 1);
  EXPECT(download(a, count) == counting(2, count));
}

static std::atomic<bool> mayEnd;

static void holdUpDevice() {
  auto wait = [](void *) {
    while (!mayEnd)
      std::this_thread::yield();
  };
  CHECK(cudaLaunchHostFunc(nullptr, wait, nullptr));
}

/// Streaming waits for the device, which it must not do while a host function waits for it.
static void heldAlone() {
  size_t count = wordsInAll(1);
  unsigned *a = upload(counting(0, count)), *b = upload(Words(count));
  // With any compiler, a kernel's first launch loads it, and that may wait for the device.
  reverseAll(a, b, 1, 0);
  holdUpDevice();
  reverseAll(a, b, count, 1);
  mayEnd = true;
  EXPECT(cudaGetLastError() == cudaErrorMemoryAllocation);
  EXPECT(download(a, count) == counting(0, count));
}

/// Nor may the allocation that makes memory short wait, or the launch after it.
static void heldEarlyAlone() {
  size_t count = wordsIn(0.6);
  unsigned *a = upload(counting(0, count)), *b = upload(Words(1));
  reverseAll(a, b, 1, 0);
  holdUpDevice();
  CHECK(cudaMallocAsync(&b, count * sizeof *b, nullptr));
  reverseAll(a, b, count, 1);
  mayEnd = true;
  CHECK(cudaDeviceSynchronize());
  reverseAll(b, a, count, 1);
  EXPECT(download(a, count) == counting(2, count));
}

static void reuseAlone() {
  for (unsigned round = 0; round < 40; round++) {
    size_t count = wordsIn(0.1) + round;
    unsigned *a = upload(counting(0, count)), *b = upload(Words(count));
    reverseAll(a, b, count, round);
    EXPECT(download(b, 1)[0] == count - 1 + round);
    CHECK(cudaFree(a) || cudaFree(b));
  }
}

static __global__ void triple(unsigned *cells) {
  cells[blockIdx.x * blockDim.x + threadIdx.x] *= 3;
}

// Its spills are still on their way when the stream goes.
static void shortLivedStreams() {
  size_t count = blocksFor(wordsInAll(1.7)) * 256;
  unsigned *cells = upload(Words(count, 1));
  for (int round = 0; round < 12; round++) {
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    triple<<<blocksFor(count), 256, 0, stream>>>(cells);
    CHECK(cudaStreamSynchronize(stream) || cudaStreamDestroy(stream) || cudaDeviceSynchronize());
  }
  EXPECT(download(cells, count) == Words(count, 531441));
  CHECK(cudaFree(cells));
}

int main(int argc, char **argv) {
  return runTests(argc, argv,
                  {{"queries", queries},
                   {"copies", copies},
                   {"reductions", reductions},
                   {"whole", wholeLaunches},
                   {"gathering", gathering},
                   {"streams", shortLivedStreams},
                   {"refusal-alone", refusalAlone},
                   {"brim-alone", brimAlone},
                   {"relief-alone", reliefAlone},
                   {"opening-alone", openingAlone},
                   {"held-alone", heldAlone},
                   {"held-early-alone", heldEarlyAlone},
                   {"reuse-alone", reuseAlone}});
}
