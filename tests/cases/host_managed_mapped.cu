// expect: correct
// Kernels pass data from managed to device to mapped pinned memory, and the host edits it directly.
#include "check.h"
#include <algorithm>

__global__ void mirror_add(const unsigned *in, unsigned *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] += 3 * in[n - 1 - i];
}

int main() {
  const int n = 8191, blocks = (n + 127) / 128;
  auto hmanaged = filled<unsigned>(n, 38, 1000), hplain = filled<unsigned>(n, 39, 1000);
  auto hmapped = filled<unsigned>(n, 40, 1000);
  unsigned *managed, *mapped, *mapped_on_device;
  CHECK(cudaMallocManaged(&managed, n * sizeof(unsigned)));
  CHECK(cudaHostAlloc(&mapped, n * sizeof(unsigned), cudaHostAllocMapped));
  CHECK(cudaHostGetDevicePointer(&mapped_on_device, mapped, 0));
  std::copy(hmanaged.begin(), hmanaged.end(), managed);
  std::copy(hmapped.begin(), hmapped.end(), mapped);
  unsigned *plain;
  CHECK(cudaMalloc(&plain, hplain.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(plain, hplain.data(), hplain.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  for (int round = 0; round < 3; round++) {
    mirror_add<<<blocks, 128>>>(managed, plain, n);
    mirror_add<<<blocks, 128>>>(plain, mapped_on_device, n);
    mirror_add<<<blocks, 128>>>(mapped_on_device, managed, n);
    CHECK(cudaDeviceSynchronize());
    for (int i = 0; i < n; i++)
      hplain[i] += 3 * hmanaged[n - 1 - i];
    for (int i = 0; i < n; i++)
      hmapped[i] += 3 * hplain[n - 1 - i];
    for (int i = 0; i < n; i++)
      hmanaged[i] += 3 * hmapped[n - 1 - i];
    compare("mapped", mapped, hmapped.data(), n);
    compare("managed", managed, hmanaged.data(), n);
    for (int i = round; i < n; i += 97)
      managed[i] = hmanaged[i] = mapped[i] = hmapped[i] = i;
  }
  std::vector<unsigned> got_plain(hplain.size());
  CHECK(cudaMemcpy(got_plain.data(), plain, hplain.size() * sizeof(unsigned),
                   cudaMemcpyDeviceToHost));
  compare("plain", got_plain.data(), hplain.data(), hplain.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
