// Runs the loops of sums.py on arrays that overlap in many ways, on the device and on the host.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#define PARAMETERS unsigned *a, unsigned *b, unsigned *c, int n, int s, int t, unsigned big
#define BODY(index) template <> __host__ __device__ inline void body<index>(PARAMETERS)

// Each block has a region of its own, and works round its middle.
constexpr int region = 768, blocks = 2, words = region * blocks, launches = 60;

template <int index> __host__ __device__ void body(PARAMETERS);

template <int index> __global__ void kernel(PARAMETERS) {
  int start = blockIdx.x * region + region / 2;
  body<index>(a + start, b + start, c + start, n, s, t, big);
}

using Loops = void(PARAMETERS);

inline bool check(int index, Loops *on_device, Loops *on_host, unsigned *data) {
  static const unsigned bigs[] = {0, 125, 253, 0x7FFFFFFD, 0xFFFFFFFD};
  unsigned wanted[words], found[words];
  srand48(index);
  for (unsigned &word : wanted)
    word = mrand48();
  cudaMemcpy(data, wanted, sizeof wanted, cudaMemcpyHostToDevice);
  for (int launch = 0; launch < launches; launch++) {
    auto place = [] { return lrand48() % 3 ? lrand48() % 4 : lrand48() % 60; };
    int a = place(), b = place(), c = place();
    int n = lrand48() % 10, s = lrand48() % 5 - 2, t = lrand48() % 4;
    unsigned big = bigs[lrand48() % 5];
    on_device<<<blocks, 1>>>(data + a, data + b, data + c, n, s, t, big);
    for (unsigned *start = wanted + region / 2; start < wanted + words; start += region)
      on_host(start + a, start + b, start + c, n, s, t, big);
    if (cudaMemcpy(found, data, sizeof found, cudaMemcpyDeviceToHost) ||
        memcmp(found, wanted, sizeof found)) {
      printf("body %d is wrong with a=%d b=%d c=%d n=%d s=%d t=%d big=%u\n", index, a, b, c, n, s,
             t, big);
      return false;
    }
    // Products run out of low bits, and zeros would hide a stale value.
    for (int i = 0; i < words; i++)
      wanted[i] += i * 2654435761U;
    cudaMemcpy(data, wanted, sizeof wanted, cudaMemcpyHostToDevice);
  }
  return true;
}

template <int... indices> int check_all(std::integer_sequence<int, indices...>) {
  unsigned *data = nullptr;
  cudaMalloc(&data, words * sizeof *data);
  int wrong = (!check(indices, kernel<indices>, body<indices>, data) + ...);
  puts(wrong ? "FAIL" : "PASS");
  return wrong > 0;
}
