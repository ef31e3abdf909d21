// expect: correct
// Two host threads update halves of one buffer, and only the one that launches too tall a grid sees
// an error.
#include "check.h"
#include <thread>

__global__ void bump(unsigned *data, int n, unsigned add) {
  int i = blockIdx.y * blockDim.x + threadIdx.x;
  if (i < n)
    data[i] = 3 * data[i] + add;
}

void work(unsigned *half, int n, unsigned add) {
  for (int step = 0; step < 8; step++)
    bump<<<dim3(1, (n + 63) / 64), 64>>>(half, n, add);
  CHECK(cudaGetLastError());
  CHECK(cudaStreamSynchronize(0));
}

int main() {
  const int n = 5003;
  auto want = filled<unsigned>(2 * n, 37, 1000);
  unsigned *data;
  CHECK(cudaMalloc(&data, want.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(data, want.data(), want.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  bump<<<dim3(1, 70000), 1>>>(data, 2 * n, 99); // gridDim.y is limited to 65535
  cudaError_t error = cudaPeekAtLastError();
  CHECK(error != cudaErrorInvalidConfiguration && error != cudaErrorInvalidValue);
  std::thread low(work, data, n, 1u), high(work, data + n, n, 2u);
  low.join();
  high.join();
  CHECK(cudaGetLastError() != error);
  CHECK(cudaGetLastError());
  bump<<<dim3(1, (2 * n + 127) / 128), 128>>>(data, 2 * n, 5);
  for (int i = 0; i < 2 * n; i++) {
    for (int step = 0; step < 8; step++)
      want[i] = 3 * want[i] + (i < n ? 1 : 2);
    want[i] = 3 * want[i] + 5;
  }
  std::vector<unsigned> got_data(want.size());
  CHECK(cudaMemcpy(got_data.data(), data, want.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("data", got_data.data(), want.data(), want.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
