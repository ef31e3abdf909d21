// expect: correct
// Values are compacted with atomic tickets, then summed by the last block to pass a threadfence.
#include "check.h"
#include <algorithm>

__global__ void compact(const unsigned *in, unsigned *out, unsigned *count, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && in[i] % 3 == 0)
    out[atomicAdd(count, 1)] = in[i];
}

__global__ void total(const unsigned *in, volatile unsigned *partial, unsigned *done,
                      unsigned *result, int n) {
  __shared__ unsigned part[64];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  part[threadIdx.x] = i < n ? in[i] : 0;
  __syncthreads();
  if (threadIdx.x != 0)
    return;
  unsigned sum = 0;
  for (int t = 0; t < 64; t++)
    sum += part[t];
  partial[blockIdx.x] = sum;
  __threadfence();
  if (atomicAdd(done, 1) != gridDim.x - 1)
    return;
  __threadfence();
  sum = 0;
  for (unsigned b = 0; b < gridDim.x; b++)
    sum += partial[b];
  *result = sum;
}

int main() {
  const int n = 15013;
  auto h = filled<unsigned>(n, 25, 100000);
  std::vector<unsigned> want, hstate(3);
  for (unsigned v : h)
    if (v % 3 == 0)
      want.push_back(v);
  const int kept = want.size(), blocks = (kept + 63) / 64;
  unsigned *in;
  CHECK(cudaMalloc(&in, h.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(in, h.data(), h.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  unsigned *state;
  CHECK(cudaMalloc(&state, hstate.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(state, hstate.data(), hstate.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  unsigned *out;
  CHECK(cudaMalloc(&out, n * sizeof(unsigned)));
  unsigned *partial;
  CHECK(cudaMalloc(&partial, blocks * sizeof(unsigned)));
  compact<<<(n + 127) / 128, 128>>>(in, out, state, n);
  total<<<blocks, 64>>>(out, partial, state + 1, state + 2, kept);
  hstate = {(unsigned)kept, (unsigned)blocks, 0};
  for (unsigned v : want)
    hstate[2] += v;
  std::vector<unsigned> got_state(hstate.size());
  CHECK(cudaMemcpy(got_state.data(), state, hstate.size() * sizeof(unsigned),
                   cudaMemcpyDeviceToHost));
  compare("state", got_state.data(), hstate.data(), hstate.size());
  std::vector<unsigned> got(kept);
  CHECK(cudaMemcpy(got.data(), out, kept * sizeof(unsigned), cudaMemcpyDeviceToHost));
  std::sort(got.begin(), got.end());
  std::sort(want.begin(), want.end());
  compare("sorted", got.data(), want.data(), kept);
  CHECK(cudaGetLastError());
  puts("PASS");
}
