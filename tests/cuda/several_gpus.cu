// A program that uses two GPUs itself. With PEER_COPY it shows that before it runs.
#include "expect.h"

int main() {
  unsigned *first = spread(0);
  CHECK(cudaSetDevice(1));
  unsigned *second = spread(100), *result = spread(0);
#ifdef PEER_COPY
  int count = 0;
  CHECK(cudaGetDeviceCount(&count) || cudaMemcpyPeer(second, 1, first, 0, n * sizeof *first));
  EXPECT(count > 1);
#else
  CHECK(cudaMemcpy(second, counting(0).data(), n * sizeof *first, cudaMemcpyHostToDevice));
#endif
  launchReverse(second, result, 1);
  EXPECT(download(result)[0] == n);
  cudaPointerAttributes attributes;
  CHECK(cudaPointerGetAttributes(&attributes, second) || cudaSetDevice(0));
  EXPECT(attributes.device == 1 && download(first) == counting(0));
  puts("PASS");
}
