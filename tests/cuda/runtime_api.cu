// The runtime API's behaviour: errors, queries, memory and symbols.
#include "expect.h"

#include <thread>

__constant__ unsigned offsets[4];
__device__ unsigned counter = 5;
__managed__ unsigned total[2];

__global__ void addOffset(unsigned *cells, int which) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    cells[i] += offsets[which] + counter;
}

__global__ void bump() {
  counter += 100;
}

__global__ void sumInto(const unsigned *cells) {
  atomicAdd(&total[1], cells[blockIdx.x]);
}

__global__ void crash(unsigned *cells) {
  cells[blockIdx.x] = 1;
  if (blockIdx.x == gridDim.x - 1)
    __trap();
}

template <class Body> __global__ void forEach(Body body) {
  body(blockIdx.x * blockDim.x + threadIdx.x);
}

static void expectError(cudaError_t got, cudaError_t wanted) {
  if (got != wanted)
    printf("got %s, not %s\n", cudaGetErrorName(got), cudaGetErrorName(wanted));
  EXPECT(got == wanted && cudaPeekAtLastError() == wanted && cudaGetLastError() == wanted);
  CHECK(cudaGetLastError());
}

static void errors() {
  unsigned *cells = spread(0), *other = nullptr, word = 0;
  expectError(cudaMalloc(&other, size_t{1} << 50), cudaErrorMemoryAllocation);
  expectError(cudaFree(cells + 1), cudaErrorInvalidValue);
  expectError(cudaMemcpy(&word, cells, 4, static_cast<cudaMemcpyKind>(7)),
              cudaErrorInvalidMemcpyDirection);
  expectError(cudaMemcpy2D(cells, 4, cells + 64, 16, 8, 2, cudaMemcpyDeviceToDevice),
              cudaErrorInvalidPitchValue);
  expectError(cudaMemcpyToSymbol(static_cast<const void *>(&word), &word, 4),
              cudaErrorInvalidSymbol);
  expectError(cudaMemcpyToSymbol(offsets, &word, 4, 16), cudaErrorInvalidValue);
  reverse<<<1, 2048>>>(cells, cells, 0, 0);
  expectError(cudaPeekAtLastError(), cudaErrorInvalidValue);
  // An error outlives later calls that succeed, split launches among them, and stays in its thread.
  reverse<<<0, 1>>>(cells, cells, 0, 0);
  launchReverse(cells, upload(Words(n)), 0);
  std::thread([] { CHECK(cudaGetLastError()); }).join();
  expectError(cudaPeekAtLastError(), cudaErrorInvalidValue);
  CHECK(cudaMalloc(&other, 0));
  EXPECT(other == nullptr && cudaFree(nullptr) == cudaSuccess);
  EXPECT(strcmp(cudaGetErrorName(cudaErrorNotReady), "cudaErrorNotReady") == 0);
  EXPECT(strcmp(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory") == 0);
}

static void queries() {
  int count = 0, device = -1, threads = 0, blocks = 0;
  size_t freeBytes = 0, all = 0, limit = 0;
  cudaDeviceProp properties;
  CHECK(cudaGetDeviceCount(&count) || cudaGetDevice(&device) ||
        cudaGetDeviceProperties(&properties, 0));
  EXPECT(count == 1 && device == 0 && properties.warpSize == 32 &&
         properties.maxGridSize[1] == 65535);
  expectError(cudaSetDevice(1), cudaErrorInvalidDevice);
  CHECK(cudaMemGetInfo(&freeBytes, &all) ||
        cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerBlock, 0));
  EXPECT(freeBytes <= all && all == properties.totalGlobalMem && threads == 1024);
  CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 2048) ||
        cudaDeviceGetLimit(&limit, cudaLimitStackSize));
  CHECK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, reverse) ||
        cudaFuncSetCacheConfig(reverse, cudaFuncCachePreferL1));
  EXPECT(limit == 2048 && blocks > 0 && threads > 0);

  unsigned *managed = nullptr;
  CHECK(cudaMallocManaged(&managed, 8));
  const std::pair<const void *, cudaMemoryType> kinds[] = {
      {spread(0) + n - 1, cudaMemoryTypeDevice},
      {pinned(), cudaMemoryTypeHost},
      {managed, cudaMemoryTypeManaged},
      {&count, cudaMemoryTypeUnregistered}};
  for (auto [pointer, type] : kinds) {
    cudaPointerAttributes attributes;
    CHECK(cudaPointerGetAttributes(&attributes, pointer));
    EXPECT(attributes.type == type &&
           (type == cudaMemoryTypeUnregistered || attributes.device == 0));
  }
}

static void volumes() {
  cudaExtent extent = make_cudaExtent(7 * sizeof(unsigned), 11, 13);
  cudaPitchedPtr volume;
  CHECK(cudaMalloc3D(&volume, extent) || cudaMemset3D(volume, 1, extent));
  Words in = counting(0, 5 * 6 * 9), out(7 * 11 * 13);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(in.data(), 20, 20, 6);
  copy.dstPtr = volume;
  copy.dstPos = make_cudaPos(4, 2, 3);
  copy.extent = make_cudaExtent(20, 6, 9);
  copy.kind = cudaMemcpyHostToDevice;
  CHECK(cudaMemcpy3D(&copy));
  auto *cells = static_cast<unsigned *>(volume.ptr);
  int pitch = volume.pitch / sizeof(unsigned);
  forEach<<<11 * 13, 7>>>([=] __device__(int) { cells[blockIdx.x * pitch + threadIdx.x] += 2; });
  CHECK(cudaMemcpy2D(out.data(), 28, cells, volume.pitch, 28, 11 * 13, cudaMemcpyDefault));
  for (int i = 0; i < 7 * 11 * 13; i++) {
    int x = i % 7 - 1, y = i / 7 % 11 - 2, z = i / 77 - 3;
    bool copied = x >= 0 && x < 5 && y >= 0 && y < 6 && z >= 0 && z < 9;
    EXPECT(out[i] == 2 + (copied ? in[(z * 6 + y) * 5 + x] : 0x01010101));
  }
}

static void symbols() {
  unsigned *cells = spread(0), sum = 0;
  cudaStream_t stream;
  CHECK(cudaStreamCreate(&stream));
  for (unsigned round = 1; round <= 4; round++) {
    CHECK(cudaMemcpyToSymbolAsync(offsets, &round, 4, 4 * (round % 4), cudaMemcpyHostToDevice,
                                  stream));
    addOffset<<<(n + 63) / 64, 64, 0, stream>>>(cells, round % 4);
    addOffset<<<(n + 63) / 64, 64>>>(cells, round % 4);
    sum += 2 * (round + 5 + 100 * (round - 1));
    bump<<<1, 1>>>();
  }
  EXPECT(download(cells) == counting(sum));
  CHECK(cudaMemcpyFromSymbol(&sum, counter, 4));
  total[1] = sum;
  sumInto<<<10, 1>>>(spread(0));
  CHECK(cudaDeviceSynchronize());
  EXPECT(total[1] == 405 + 45);
}

static void streamOrderedMemory() {
  cudaStream_t stream;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  unsigned *cells = spread(0);
  for (int round = 0; round < 80; round++) {
    unsigned *scratch = nullptr;
    CHECK(cudaMallocAsync(&scratch, (n + round % 70) * sizeof *scratch, stream));
    launchReverse(cells, scratch, 1, stream);
    launchReverse(scratch, cells, 2, stream);
    CHECK(cudaFreeAsync(scratch, stream));
  }
  CHECK(cudaStreamSynchronize(stream));
  EXPECT(download(cells) == counting(240));
}

static void hostMemory() {
  // A blocking memset of pinned memory is over when it returns.
  unsigned *memory = pinned(), *cells = spread(0);
  CHECK(cudaMemset(memory, 2, n * sizeof *memory));
  EXPECT(memory[n - 1] == 0x02020202);
  // Programs reuse the pageable source of an asynchronous copy at once.
  Words source = counting(9);
  CHECK(cudaMemcpyAsync(cells, source.data(), n * sizeof *cells, cudaMemcpyHostToDevice));
  source.assign(n, 0);
  CHECK(cudaHostRegister(source.data(), n * sizeof *cells, 0));
  CHECK(cudaMemcpyAsync(source.data(), cells, n * sizeof *cells, cudaMemcpyDefault) ||
        cudaDeviceSynchronize());
  CHECK(cudaHostUnregister(source.data()));
  EXPECT(source == counting(9));
}

static void strayReads() {
  // Reading just outside an array, and ignoring the value, works with the driver's allocator.
  constexpr int big = 1 << 19;
  upload(Words(big));
  unsigned *in = upload(Words(big, 3)), *out = upload(Words(big));
  forEach<<<big / 256, 256>>>([=] __device__(int i) {
    unsigned left = in[i - 1], right = in[i + 1];
    out[i] = (left & -(i > 0)) + (right & -(i < big - 1));
  });
  Words expected(big, 6);
  expected[0] = expected[big - 1] = 3;
  EXPECT(download(out, big) == expected);
}

// The host's check overflows just as the kernel does.
static void overflow() {
  constexpr int count = 70000;
  int *cells = reinterpret_cast<int *>(upload(counting(0, count)));
  forEach<<<count / 100, 100>>>([=] __device__(int i) { cells[i] *= cells[i]; });
  std::vector<int> squares(count);
  CHECK(cudaMemcpy(squares.data(), cells, count * sizeof(int), cudaMemcpyDeviceToHost));
  for (int i = 0; i < count; i++)
    EXPECT(squares[i] == i * i);
}

static void resetAlone() {
  for (unsigned round = 0; round < 2; round++) {
    unsigned *cells = spread(round);
    addOffset<<<(n + 63) / 64, 64>>>(cells, 0);
    bump<<<1, 1>>>();
    EXPECT(download(cells) == counting(round + 5));
    CHECK(cudaDeviceReset());
  }
  // Freed when the runtime may be unloading.
  static struct Holder {
    unsigned *cells = spread(0);
    ~Holder() { cudaFree(cells); }
  } holder;
}

static void faultAlone() {
  cudaEvent_t done;
  unsigned *cells = spread(0);
  CHECK(cudaEventCreate(&done));
  crash<<<64, 1>>>(cells);
  cudaEventRecord(done);
  EXPECT(cudaEventSynchronize(done) == cudaErrorLaunchFailure);
  EXPECT(cudaMemset(cells, 0, 4) == cudaErrorLaunchFailure &&
         cudaDeviceSynchronize() == cudaErrorLaunchFailure);
}

int main(int argc, char **argv) {
  return runTests(argc, argv,
                  {{"errors", errors},
                   {"queries", queries},
                   {"volumes", volumes},
                   {"symbols", symbols},
                   {"stream-ordered", streamOrderedMemory},
                   {"host-memory", hostMemory},
                   {"stray-reads", strayReads},
                   {"overflow", overflow},
                   {"reset-alone", resetAlone},
                   {"fault-alone", faultAlone}});
}
