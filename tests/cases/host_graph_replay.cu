// expect: correct
// Two captured launches do nothing until their graph is replayed between ordinary launches.
#include "check.h"

__global__ void shift_add(const unsigned *in, unsigned *out, int n, int shift) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] += in[(i + shift) % n];
}

int main() {
  const int n = 7919, blocks = (n + 127) / 128;
  auto ha = filled<unsigned>(n, 41, 1000), hb = filled<unsigned>(n, 42, 1000);
  unsigned *a;
  CHECK(cudaMalloc(&a, ha.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(a, ha.data(), ha.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  unsigned *b;
  CHECK(cudaMalloc(&b, hb.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(b, hb.data(), hb.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  shift_add<<<blocks, 128, 0, stream>>>(a, b, n, 3001);
  shift_add<<<blocks, 128, 0, stream>>>(b, a, n, 5);
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&exec, graph, 0));
  for (int round = 0; round < 3; round++) {
    shift_add<<<blocks, 128, 0, stream>>>(b, a, n, 4000 + round);
    CHECK(cudaGraphLaunch(exec, stream));
    for (int i = 0; i < n; i++)
      ha[i] += hb[(i + 4000 + round) % n];
    for (int i = 0; i < n; i++)
      hb[i] += ha[(i + 3001) % n];
    for (int i = 0; i < n; i++)
      ha[i] += hb[(i + 5) % n];
  }
  CHECK(cudaStreamSynchronize(stream));
  std::vector<unsigned> got_a(ha.size());
  CHECK(cudaMemcpy(got_a.data(), a, ha.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("a", got_a.data(), ha.data(), ha.size());
  std::vector<unsigned> got_b(hb.size());
  CHECK(cudaMemcpy(got_b.data(), b, hb.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("b", got_b.data(), hb.data(), hb.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
