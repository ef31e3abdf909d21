// expect: split
// A data-dependent store overwrites one field of some structs, and every other byte must survive.
#include "check.h"
#include <cstdint>

struct Particle {
  int id, charge, mass;
};

__global__ void recharge(Particle *p, const int *key, int first, int n, int pick) {
  int i = first + blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && key[i] == pick)
    p[i].charge = pick - i;
}

__global__ void weigh(Particle *p, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    p[i].mass += p[n - 1 - i].charge;
}

int main() {
  const int n = 7013;
  auto hkey = filled<int>(n, 12, 5);
  std::vector<Particle> want(n), got(n);
  for (int i = 0; i < n; i++)
    want[i] = {i, 7 * i + 1, 3 * i + 2};
  int *key;
  CHECK(cudaMalloc(&key, hkey.size() * sizeof(int)));
  CHECK(cudaMemcpy(key, hkey.data(), hkey.size() * sizeof(int), cudaMemcpyHostToDevice));
  Particle *p;
  CHECK(cudaMalloc(&p, want.size() * sizeof(Particle)));
  CHECK(cudaMemcpy(p, want.data(), want.size() * sizeof(Particle), cudaMemcpyHostToDevice));
  for (int pick = 0; pick < 3; pick++) {
    int first = 1500 * pick;
    recharge<<<(n - first + 63) / 64, 64>>>(p, key, first, n, pick);
    for (int i = first; i < n; i++)
      if (hkey[i] == pick)
        want[i].charge = pick - i;
  }
  weigh<<<(n + 127) / 128, 128>>>(p, n);
  for (int i = 0; i < n; i++)
    want[i].mass += want[n - 1 - i].charge;
  CHECK(cudaMemcpy(got.data(), p, n * sizeof(Particle), cudaMemcpyDeviceToHost));
  compare("particle bytes", (uint8_t *)got.data(), (uint8_t *)want.data(), n * sizeof(Particle));
  CHECK(cudaGetLastError());
  puts("PASS");
}
