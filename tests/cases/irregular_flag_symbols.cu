// expect: correct
// A __constant__ step drains values until no block sets a changed flag held in a __device__
// variable.
#include "check.h"

__constant__ int step_size;
__device__ int changed;

__global__ void drain(int *data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || data[i] < 100)
    return;
  data[i] -= step_size;
  changed = 1;
}

__global__ void tilt(int *data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    data[i] += step_size * (i % 3);
}

int main() {
  const int n = 6011;
  auto h = filled<int>(n, 26, 130);
  h[17] = 200;
  h[n / 2 + 300] = 300;
  h[n - 2] = 500;
  int *data;
  CHECK(cudaMalloc(&data, h.size() * sizeof(int)));
  CHECK(cudaMemcpy(data, h.data(), h.size() * sizeof(int), cudaMemcpyHostToDevice));
  for (int step = 10, again = 1; again; step += 10) {
    int zero = 0, want_again = 0;
    CHECK(cudaMemcpyToSymbol(step_size, &step, sizeof(int)));
    CHECK(cudaMemcpyToSymbol(changed, &zero, sizeof(int)));
    drain<<<(n + 127) / 128, 128>>>(data, n);
    CHECK(cudaMemcpyFromSymbol(&again, changed, sizeof(int)));
    for (int &v : h)
      if (v >= 100) {
        v -= step;
        want_again = 1;
      }
    compare("changed", &again, &want_again, 1);
  }
  const int last_step = 1000;
  CHECK(cudaMemcpyToSymbol(step_size, &last_step, sizeof(int)));
  tilt<<<(n + 127) / 128, 128>>>(data, n);
  for (int i = 0; i < n; i++)
    h[i] += last_step * (i % 3);
  std::vector<int> got_data(h.size());
  CHECK(cudaMemcpy(got_data.data(), data, h.size() * sizeof(int), cudaMemcpyDeviceToHost));
  compare("data", got_data.data(), h.data(), h.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
