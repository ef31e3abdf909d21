// Work for the report, the trace and GRIDSPLIT_VERIFY to look at.
#include "expect.h"

#include <atomic>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int blocks = (n + 63) / 64;

__device__ unsigned total;

__global__ void count(const unsigned *in) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    atomicAdd(&total, in[i]);
}

template <typename Real> __global__ void sum(const unsigned *in, Real *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    atomicAdd(&out[i % 2], 1 / Real(in[i]));
}

__global__ void addTenths(float *out) {
  atomicAdd(out, 0.1F);
}

__global__ void lastWins(unsigned *out) {
  out[threadIdx.x] = gridDim.x - 1 - blockIdx.x;
}

__global__ void passOn(unsigned *cells, const unsigned *next) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    cells[i] += cells[next[i] % n];
}

__global__ void greet() {
  if (blockIdx.x + threadIdx.x == 0)
    printf("hello\n");
}

__global__ void gather(const unsigned *in, unsigned *out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = in[i * i % n];
}

__global__ void strange(unsigned *out);

static void bounce(int launches, cudaStream_t stream = nullptr) {
  static unsigned *buffers[] = {upload(counting(0)), upload(counting(0))};
  for (int i = 0; i < launches; i++)
    launchReverse(buffers[i % 2], buffers[1 - i % 2], 1, stream);
}

static void variable() {
  count<<<blocks, 64>>>(spread(1));
  unsigned found = 0;
  CHECK(cudaMemcpyFromSymbol(&found, total, sizeof found));
  EXPECT(found == n * (n + 1) / 2);
}

template <typename Real> static void sums() {
  Real *out = reinterpret_cast<Real *>(upload(Words(4))), found[2];
  sum<<<blocks, 64>>>(spread(1), out);
  CHECK(cudaMemcpy(found, out, sizeof found, cudaMemcpyDeviceToHost));
  EXPECT(found[0] + found[1] > 9.09 && found[0] + found[1] < 9.1);
}

static void longSum() {
  addTenths<<<512, 256>>>(reinterpret_cast<float *>(upload({0})));
  CHECK(cudaDeviceSynchronize());
}

static void startsAnother() {
  bounce(300);
  if (fork() == 0)
    execl("/proc/self/exe", "seen", "variable", nullptr);
  EXPECT(wait(nullptr) > 0);
}

static void unordered() {
  lastWins<<<blocks, 64>>>(upload(Words(n)));
  passOn<<<blocks, 64>>>(upload(counting(1)), upload(counting(n / 2)));
  greet<<<blocks, 64>>>();
  CHECK(cudaDeviceSynchronize());
}

static void gathers() {
  unsigned *buffers[] = {spread(0), spread(0)};
  for (int i = 0; i < 10; i++)
    gather<<<blocks, 64>>>(buffers[i % 2], buffers[1 - i % 2]);
  CHECK(cudaDeviceSynchronize());
}

static void names() {
  strange<<<blocks, 64>>>(upload(Words(n + 1)));
  CHECK(cudaDeviceSynchronize());
}

static long peakKibibytesAfter(int launches) {
  rusage usage;
  bounce(launches);
  CHECK(cudaDeviceSynchronize());
  EXPECT(getrusage(RUSAGE_SELF, &usage) == 0);
  return usage.ru_maxrss;
}

static void flat() {
  long early = peakKibibytesAfter(5000);
  EXPECT(peakKibibytesAfter(40000) < early + 2048);
}

static std::atomic<bool> isReleased;

static void hold(int launches) {
  bounce(2);
  CHECK(cudaDeviceSynchronize());
  auto wait = [](void *) {
    while (!isReleased)
      usleep(1000);
  };
  CHECK(cudaLaunchHostFunc(nullptr, wait, nullptr));
  bounce(launches);
}

static void held() {
  hold(300);
  isReleased = true;
  CHECK(cudaDeviceSynchronize());
}

static void forks() {
  bounce(300);
  fflush(nullptr);
  if (fork() == 0)
    exit(0);
  EXPECT(wait(nullptr) > 0);
}

int main(int argc, char **argv) {
  return runTests(argc, argv,
                  {{"variable", variable},
                   {"floats", sums<float>},
                   {"doubles", sums<double>},
                   {"unordered-alone", unordered},
                   {"long-sum-alone", longSum},
                   {"parent-alone", startsAnother},
                   {"gathers-alone", gathers},
                   {"names-alone", names},
                   {"unfinished-alone", [] { bounce(1000); }},
                   {"flat-alone", flat},
                   {"held-alone", held},
                   {"stuck-alone", [] { hold(2); }},
                   {"fork-alone", forks}});
}

#line 7 "a \"b\" \033[31m\nc é.cu"
__global__ void strange(unsigned *out) {
  out[1 + atomicAdd(out, 1) % n] = 1;
}
