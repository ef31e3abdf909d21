// A program that carries on after errors. It repeats a call that fails, so such a call must have
// had no effect, or must keep failing. Then it resets the device, and all must work again.
// usage: persistent PART
#include "../cuda/expect.h"

#include <algorithm>

struct GaveUp {};

template <typename Call> static void insist(Call call) {
  for (int attempt = 0; call() != cudaSuccess; attempt++) {
    if (attempt == 2)
      throw GaveUp();
    cudaGetLastError();
  }
}

#define DO(call) insist([&] { return call; })
#define LAUNCH(...) DO((__VA_ARGS__, cudaGetLastError()))

constexpr int threads = 32, blocks = 24, size = threads * blocks;
constexpr size_t bytes = size * sizeof(unsigned);

__device__ unsigned weight, visits;

static __device__ int flat() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

// Each of these changes its output, so a part that runs twice shows.
static __global__ void mix(const unsigned *in, unsigned *out, int count) {
  int i = flat();
  if (i < count)
    out[i] = 3 * out[i] + in[max(i - 1, 0)] + in[min(i + 1, count - 1)];
}

static __global__ void tally(const unsigned *in, unsigned *bins) {
  atomicAdd(&bins[in[flat()] % 8], weight);
  atomicAdd(&visits, 1);
}

static __global__ void gather(const unsigned *where, const unsigned *in, unsigned *out) {
  out[flat()] += in[where[flat()]];
}

static __global__ void addTransposed(const unsigned *in, unsigned *out) {
  out[flat()] += in[threadIdx.x * gridDim.x + blockIdx.x];
}

static __host__ __device__ unsigned churned(unsigned value) {
  for (int turn = 0; turn < 4000; turn++)
    value = value * 5 + (value >> 7);
  return value;
}

static __global__ void churn(unsigned *cells) {
  cells[flat()] = churned(cells[flat()]);
}

/// The target of a download that failed. No piece of it may arrive later.
static Words abandoned;

/// A buffer, and what it should hold.
struct Twin {
  unsigned *device = nullptr;
  Words host;

  explicit Twin(Words words) : host(std::move(words)) {
    DO(cudaMalloc(&device, host.size() * sizeof(unsigned)));
    DO(cudaMemcpy(device, host.data(), host.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  }

  void check() const {
    Words found(host.size());
    try {
      DO(cudaMemcpy(found.data(), device, found.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
    } catch (const GaveUp &) {
      abandoned = std::move(found);
      std::fill(abandoned.begin(), abandoned.end(), 0);
      throw;
    }
    compare("found", found.data(), host.data(), host.size());
  }

  void finish() const {
    check();
    DO(cudaFree(device));
  }
};

static void step(const Twin &in, Twin &out, cudaStream_t stream = nullptr) {
  int count = static_cast<int>(in.host.size());
  LAUNCH(mix<<<count / threads, threads, 0, stream>>>(in.device, out.device, count));
  for (int i = 0; i < count; i++)
    out.host[i] =
        3 * out.host[i] + in.host[std::max(i - 1, 0)] + in.host[std::min(i + 1, count - 1)];
}

static void steps(int count, int rounds) {
  Twin a(counting(0, count)), b(counting(7, count));
  for (int round = 0; round < rounds; round++) {
    step(a, b), step(b, a), step(a, b), step(b, a);
    DO(cudaDeviceSynchronize());
  }
  a.finish(), b.finish();
}

/// Small launches on one device, and then enough work for a split to pay.
static void growing() {
  Twin a(counting(0, size)), b(counting(7, size));
  for (int round = 0; round < 2; round++) {
    step(a, b), step(b, a);
    LAUNCH(churn<<<blocks, threads>>>(a.device));
    std::transform(a.host.begin(), a.host.end(), a.host.begin(), churned);
  }
  a.finish(), b.finish();
}

static void reduction() {
  Twin values(counting(0, size)), bins(counting(5, 8));
  unsigned seen = 0;
  for (unsigned round = 1; round <= 2; round++) {
    DO(cudaMemcpyToSymbol(weight, &round, sizeof round));
    LAUNCH(tally<<<blocks, threads>>>(values.device, bins.device));
    for (unsigned value : values.host)
      bins.host[value % 8] += round;
  }
  DO(cudaMemcpyFromSymbol(&seen, visits, sizeof seen));
  EXPECT(seen == 2 * size);
  values.finish(), bins.finish();
}

static void inspector() {
  Words indices = counting(3, size);
  Twin where(indices), in(counting(9, size + 3)), out(counting(1, size));
  for (int round = 0; round < 3; round++) {
    LAUNCH(gather<<<blocks, threads>>>(where.device, in.device, out.device));
    for (int i = 0; i < size; i++)
      out.host[i] += in.host[indices[i]];
  }
  out.finish(), in.finish(), where.finish();
}

static void layouts() {
  Twin a(counting(0, size)), b(counting(7, size));
  step(a, b);
  LAUNCH(addTransposed<<<blocks, threads>>>(b.device, a.device));
  for (int i = 0; i < size; i++)
    a.host[i] += b.host[i % threads * blocks + i / threads];
  DO(cudaMemcpy(b.device + 5, a.device, bytes / 2, cudaMemcpyDeviceToDevice));
  std::copy_n(a.host.begin(), size / 2, b.host.begin() + 5);
  DO(cudaMemset(a.device + 9, 0, bytes / 2));
  std::fill_n(a.host.begin() + 9, size / 2, 0);
  step(a, b);
  a.finish(), b.finish();
}

static void streams() {
  Twin a(counting(0, size)), b(counting(7, size));
  cudaStream_t first = nullptr, second = nullptr;
  cudaEvent_t event = nullptr;
  unsigned *landing = nullptr;
  DO(cudaMallocHost(&landing, bytes));
  DO(cudaStreamCreate(&first));
  DO(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  DO(cudaEventCreate(&event));
  step(a, b, first);
  DO(cudaLaunchHostFunc(first, [](void *) {}, nullptr));
  DO(cudaEventRecord(event, first));
  DO(cudaStreamWaitEvent(second, event));
  step(b, a, second);
  DO(cudaMemcpyAsync(landing, a.device, bytes, cudaMemcpyDeviceToHost, second));
  DO(cudaEventRecord(event, second));
  DO(cudaEventSynchronize(event));
  compare("landed", landing, a.host.data(), size);
  DO(cudaStreamDestroy(second));
  step(a, b, first), step(b, a, first);
  // Work goes on in a stream that has been destroyed, on memory that is then freed.
  Twin unread(counting(0, size));
  step(a, unread, first);
  DO(cudaStreamDestroy(first));
  DO(cudaFree(unread.device));
  DO(cudaEventDestroy(event));
  DO(cudaFreeHost(landing));
  a.finish(), b.finish();
}

static void capture() {
  Twin a(counting(0, size)), b(counting(7, size));
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  DO(cudaStreamCreate(&stream));
  step(a, b);
  DO(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  step(b, a, stream);
  DO(cudaStreamEndCapture(stream, &graph));
  DO(cudaGraphInstantiate(&executable, graph, 0));
  DO(cudaGraphLaunch(executable, stream));
  step(a, b);
  a.finish(), b.finish();
  DO(cudaStreamDestroy(stream));
  DO(cudaGraphExecDestroy(executable));
  DO(cudaGraphDestroy(graph));
}

int main(int argc, char **argv) {
  auto run = [&] {
    return runTests(argc, argv,
                    {{"steps", [] { steps(size, 1); }},
                     {"loop", [] { steps(size, 6); }},
                     {"large", [] { steps(16 * size, 1); }},
                     {"growing", growing},
                     {"reduction", reduction},
                     {"inspector", inspector},
                     {"layouts", layouts},
                     {"streams", streams},
                     {"capture", capture}});
  };
  for (int attempt = 0; attempt < 2; attempt++)
    try {
      if (attempt > 0)
        DO(cudaDeviceReset());
      if (abandoned != Words(abandoned.size()))
        abort();
      return run();
    } catch (const GaveUp &) {
      fputs("gave up\n", stderr);
    }
  return 1;
}
