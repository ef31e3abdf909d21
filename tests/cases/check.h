#pragma once
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <vector>

// Exits with status 1 unless the call returns zero (success).
#define CHECK(call)                                                                                \
  do {                                                                                             \
    if (int rc_ = (int)(call)) {                                                                   \
      printf("%s:%d: %s gave %d\n", __FILE__, __LINE__, #call, rc_);                               \
      exit(1);                                                                                     \
    }                                                                                              \
  } while (0)

// n pseudo-random whole numbers in [0, range), fixed by the seed.
template <class T> std::vector<T> filled(size_t n, unsigned seed, unsigned range) {
  std::vector<T> v(n);
  for (T &x : v) {
    seed = seed * 1664525u + 1013904223u;
    x = (T)((seed >> 8) % range);
  }
  return v;
}

// Prints the first mismatch and exits with status 1.
template <class T> void compare(const char *what, const T *got, const T *want, size_t n) {
  for (size_t i = 0; i < n; i++)
    if (got[i] != want[i]) {
      printf("%s[%zu]: got %.17g, want %.17g\n", what, i, (double)got[i], (double)want[i]);
      exit(1);
    }
}
