// expect: correct
// Two non-blocking streams pass pinned data through events, with a host function editing it in
// between.
#include "check.h"
#include <cstring>

const int n = 12007;

__global__ void mirror(const unsigned *in, unsigned *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = 3 * in[n - 1 - i] + i;
}

void CUDART_CB bump(void *data) {
  for (int i = 0; i < n; i++)
    ((unsigned *)data)[i] += 7;
}

int main() {
  const size_t bytes = n * sizeof(unsigned);
  auto want = filled<unsigned>(n, 36, 1000);
  unsigned *pinned;
  CHECK(cudaMallocHost(&pinned, bytes));
  memcpy(pinned, want.data(), bytes);
  unsigned *a;
  CHECK(cudaMalloc(&a, n * sizeof(unsigned)));
  unsigned *b;
  CHECK(cudaMalloc(&b, n * sizeof(unsigned)));
  cudaStream_t first, second;
  cudaEvent_t ready;
  CHECK(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
  CHECK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  CHECK(cudaEventCreateWithFlags(&ready, cudaEventDisableTiming));
  for (int round = 0; round < 3; round++) {
    CHECK(cudaMemcpyAsync(a, pinned, bytes, cudaMemcpyHostToDevice, first));
    mirror<<<(n + 127) / 128, 128, 0, first>>>(a, b);
    CHECK(cudaEventRecord(ready, first));
    CHECK(cudaStreamWaitEvent(second, ready, 0));
    mirror<<<(n + 127) / 128, 128, 0, second>>>(b, a);
    CHECK(cudaMemcpyAsync(pinned, a, bytes, cudaMemcpyDeviceToHost, second));
    CHECK(cudaLaunchHostFunc(second, bump, pinned));
    CHECK(cudaEventRecord(ready, second));
    CHECK(cudaStreamWaitEvent(first, ready, 0));
    for (int i = 0; i < n; i++)
      want[i] = 3 * (3 * want[i] + (n - 1 - i)) + i + 7;
  }
  CHECK(cudaEventSynchronize(ready));
  compare("pinned", pinned, want.data(), n);
  CHECK(cudaGetLastError());
  puts("PASS");
}
