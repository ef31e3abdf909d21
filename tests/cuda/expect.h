// What the CUDA C++ tests share. Each is a plain program that nvcc builds too, and passes with.
#pragma once

#include "../cases/check.h"

#include <cstring>
#include <numeric>

#define EXPECT(condition) CHECK(!(condition))

using Words = std::vector<unsigned>;
constexpr int n = 5003;

static __global__ void reverse(const unsigned *in, unsigned *out, int count, unsigned add) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    out[count - 1 - i] = in[i] + add;
}

inline void launchReverse(const unsigned *in, unsigned *out, unsigned add,
                          cudaStream_t stream = nullptr) {
  reverse<<<(n + 63) / 64, 64, 0, stream>>>(in, out, n, add);
}

inline Words counting(unsigned first, size_t count = n) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

inline unsigned *upload(const Words &words) {
  unsigned *address = nullptr;
  CHECK(cudaMalloc(&address, words.size() * sizeof(unsigned)));
  CHECK(cudaMemcpy(address, words.data(), words.size() * sizeof(unsigned), cudaMemcpyHostToDevice));
  return address;
}

inline Words download(const unsigned *address, size_t count = n) {
  Words words(count);
  CHECK(cudaMemcpy(words.data(), address, count * sizeof(unsigned), cudaMemcpyDeviceToHost));
  return words;
}

/// A buffer that counts up from `first`, written by a kernel so that it lies on every device.
inline unsigned *spread(unsigned first) {
  Words backwards = counting(first);
  unsigned *out = upload(Words(n));
  launchReverse(upload({backwards.rbegin(), backwards.rend()}), out, 0);
  CHECK(cudaStreamSynchronize(nullptr));
  return out;
}

inline unsigned *pinned() {
  unsigned *memory = nullptr;
  CHECK(cudaMallocHost(&memory, n * sizeof *memory));
  return memory;
}

struct Test {
  const char *name;
  void (*run)();
};

/// Runs the test that the argument names; with none, all but those whose names end in "alone".
inline int runTests(int argc, char **argv, std::initializer_list<Test> tests) {
  int count = 0;
  for (const Test &test : tests)
    if (argc > 1 ? strcmp(argv[1], test.name) == 0 : !strstr(test.name, "alone")) {
      fprintf(stderr, "%s\n", test.name);
      test.run();
      count++;
    }
  EXPECT(count > 0);
  return puts("PASS") < 0;
}
