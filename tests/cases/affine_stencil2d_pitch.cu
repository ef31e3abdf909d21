// expect: split
// A ping-pong 2D stencil with a run-time pitch leaves the borders and row padding untouched.
#include "check.h"
#include <utility>

__global__ void relax(const unsigned *in, unsigned *out, int w, int h, int pitch) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1)
    return;
  int c = y * pitch + x;
  out[c] = in[c - pitch] + 3 * in[c - 1] + 5 * in[c + 1] + 7 * in[c + pitch + 1];
}

int main() {
  const int w = 173, h = 211, pitch = 181;
  auto ha = filled<unsigned>(h * pitch, 1, 1000), hb = filled<unsigned>(h * pitch, 2, 1000);
  unsigned *a;
  CHECK(cudaMalloc(&a, ha.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(a, ha.data(), ha.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  unsigned *b;
  CHECK(cudaMalloc(&b, hb.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(b, hb.data(), hb.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  for (int step = 0; step < 5; step++) {
    relax<<<dim3((w + 15) / 16, (h + 7) / 8), dim3(16, 8)>>>(a, b, w, h, pitch);
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++) {
        int c = y * pitch + x;
        hb[c] = ha[c - pitch] + 3 * ha[c - 1] + 5 * ha[c + 1] + 7 * ha[c + pitch + 1];
      }
    std::swap(a, b);
    std::swap(ha, hb);
  }
  std::vector<unsigned> got_a(ha.size());
  CHECK(cudaMemcpy(got_a.data(), a, ha.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("a", got_a.data(), ha.data(), ha.size());
  std::vector<unsigned> got_b(hb.size());
  CHECK(cudaMemcpy(got_b.data(), b, hb.size() * sizeof(unsigned), cudaMemcpyDeviceToHost));
  compare("b", got_b.data(), hb.data(), hb.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
