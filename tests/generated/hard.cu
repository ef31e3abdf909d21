// Kernels that once broke the analysis.
#include "kernels.h"

__device__ int flat() {
  return blockIdx.y || threadIdx.y ? -1 : blockIdx.x * blockDim.x + threadIdx.x;
}

// A definition that is too large to keep leaves its variable free, so it cannot end the loop.
KERNEL(k0_2d) {
  int i = flat();
  if (i < 0)
    return;
  for (long k = 0;; k++) {
#define IS(multiple) k == multiple *(long)m ||
    bool last = IS(1) IS(2) IS(3) IS(4) IS(5) IS(6) IS(7) IS(8) IS(9) IS(10) IS(11) k == 12L * m;
    long x = 4L * last;
    out[i] = x > 2 ? in[i + 100 * k] : 0;
    if (x > 1)
      break;
  }
}

// Nor can a quotient that is known only loosely.
KERNEL(k1_2d) {
  int i = flat();
  if (i < 0)
    return;
  long k = 0, divisor = m, quotient = 0;
  do {
    quotient = ++k / divisor;
    out[i] = quotient > 2 ? (quotient < 5 ? in[i + 100 * k + quotient] : 1) : 0;
  } while (quotient <= 2 - (p > 99));
  out[i] += in[-1 - k % divisor];
}

// Each step uses the last one's condition twice.
KERNEL(k2_2d) {
  int i = flat();
  if (i < 0)
    return;
  bool inside = i < n;
  unsigned sum = 0;
#define STEP(j)                                                                                    \
  {                                                                                                \
    bool next = inside && i + j < m;                                                               \
    if (next)                                                                                      \
      sum += in[i + j];                                                                            \
    inside = inside && next;                                                                       \
  }
#define STEPS(j) STEP(j) STEP(j + 1) STEP(j + 2) STEP(j + 3) STEP(j + 4)
  STEPS(1) STEPS(6) STEPS(11) STEPS(16) STEPS(21) out[i] = sum;
}

// Nobody uses what these load, but they still need memory behind them.
__device__ __noinline__ uint2 both(const unsigned *first, const unsigned *second) {
  return {*first, *second};
}

KERNEL(k3_1d) {
  int i = flat();
  __ldcs(in + i + 3000);
  out[i] = both(in + i, in + i + 6000).x;
}

// The optimiser removes both stores.
KERNEL(k4_1d) {
  out[blockIdx.x * blockDim.x + threadIdx.x] ^= n;
  out[blockIdx.x * blockDim.x + threadIdx.x] ^= n;
}

// isl's budget runs out just as it prints one of these sets.
KERNEL(k5_3d) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x == y || x == y + m) {
    int own = (z * 500 - y * 31 + x);
    unsigned sum = own;
    memcpy(out + 3 * own, in + (int)blockIdx.x, 8);
    if ((int)((x + big) % 97) > ((z + n - 1) % n)) {
      if ((unsigned)(int)((y + big) - (big & ~0U >> (m & 0))) < (unsigned)x) {
        sum = sum * 3 + (in - 16100)[(unsigned)((int)blockDim.x + 16100)];
      } else {
        sum = sum * 3 + fetch(in, (int)((table[x & 1023] + big) % 97));
      }
      if ((unsigned)min(x, n) < (unsigned)((int)blockIdx.x - (-2)))
        return;
    } else {
      sum = sum * 3 + __ldg(in + z);
      for (int k1 = 0; k1 != m; k1++) {
        sum = sum * 3 + ((const unsigned char *)in)[k1];
      }
    }
    memcpy(out + 3 * own, in + (int)(((-3) + big) % 97), m);
  }
}
