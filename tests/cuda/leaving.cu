// Device 0 or device 1 leaves at an awkward moment. tests/programs/leaving.sh gives each its
// machine.
#include "expect.h"

#include <gridsplit.h>

#include <fstream>
#include <unistd.h>

constexpr int cells = 1 << 16;

static __global__ void increment(unsigned *values) {
  values[blockIdx.x * blockDim.x + threadIdx.x]++;
}

static __global__ void copy(unsigned *out, const unsigned *in) {
  out[threadIdx.x] = in[threadIdx.x];
}

static __global__ void await(volatile unsigned *flag) {
  while (!*flag)
    continue;
}

static void useOnly(int device) {
  CHECK(gridsplit_use_devices(&device, 1));
}

static unsigned *allocate(int count = cells) {
  unsigned *values = nullptr;
  CHECK(cudaMalloc(&values, count * sizeof *values));
  return values;
}

static unsigned *fillWithOnes(unsigned *values, int count = cells) {
  CHECK(cudaMemset(values, 0, count * sizeof *values));
  increment<<<count / 256, 256>>>(values);
  CHECK(cudaGetLastError());
  return values;
}

static void expectAll(const unsigned *values, unsigned value, int count = cells) {
  EXPECT(download(values, count) == Words(count, value));
}

static void save(const char *list) {
  std::ofstream(getenv("GRIDSPLIT_CONTROL")) << list;
  // The file is read at most once a millisecond, and its time is no finer than the kernel's tick.
  usleep(20000);
}

// To make room, the heir drops its copy of bytes that the other device holds too.
static void theHeirIsShortOfMemory() {
  unsigned *first = allocate(), *second = allocate(), *out = allocate();
  copy<<<1, 1024>>>(out, fillWithOnes(first) + cells - 1024);
  fillWithOnes(second);
  useOnly(0);
  expectAll(first, 1);
}

static void aKernelWaitsForTheHost() {
  unsigned *values = fillWithOnes(allocate()), *flag = pinned();
  cudaEvent_t event = nullptr;
  CHECK(cudaEventCreate(&event) || cudaDeviceSynchronize());
  *flag = 0;
  await<<<1, 1>>>(flag);
  save("0\n");
  CHECK(cudaEventRecord(event));
  *static_cast<volatile unsigned *>(flag) = 1;
  CHECK(cudaDeviceSynchronize());
  increment<<<cells / 256, 256>>>(values);
  expectAll(values, 2);
}

static void aCaptureComesBetween() {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  useOnly(1);
  CHECK(cudaStreamCreate(&stream) || cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK(cudaStreamEndCapture(stream, &graph));
  expectAll(fillWithOnes(allocate()), 1);
}

static void aLaunchIsStreamed() {
  useOnly(1);
  expectAll(fillWithOnes(allocate(8 * cells), 8 * cells), 1, 8 * cells);
}

static void memoryCeasesToBeShort() {
  useOnly(1);
  unsigned *small = fillWithOnes(allocate());
  CHECK(cudaFree(fillWithOnes(allocate(8 * cells), 8 * cells)));
  expectAll(small, 1);
}

static void theSameListIsSavedAgain() {
  save("1\n");
  useOnly(0);
  save("1\n");
  expectAll(fillWithOnes(allocate()), 1);
}

int main(int argc, char **argv) {
  return runTests(argc, argv,
                  {{"short", theHeirIsShortOfMemory},
                   {"waiting", aKernelWaitsForTheHost},
                   {"capture", aCaptureComesBetween},
                   {"streamed", aLaunchIsStreamed},
                   {"roomy", memoryCeasesToBeShort},
                   {"saved-again", theSameListIsSavedAgain}});
}
