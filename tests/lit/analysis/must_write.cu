// Must-write is never too large: "exact" is "0" unless every point of the box is stored to.
// RUN: gridsplit-cc -ptx %s -o - | grep -E '"(name|exact)": "(k_|[^a-z]|blockDim)' | FileCheck %s

#define KERNEL extern "C" __global__ void
#define FLAT (blockIdx.x * blockDim.x + threadIdx.x)

// CHECK-LABEL: k_every_thread
// CHECK: "exact": "1"
KERNEL k_every_thread(int *y) { y[FLAT] = 1; }

// CHECK-LABEL: k_tile
// CHECK: "exact": "1"
KERNEL k_tile(int *y) { y[blockIdx.x * 16 + threadIdx.x] = 1; }

// CHECK-LABEL: k_with_gaps
// CHECK-NOT: "exact": "1"
KERNEL k_with_gaps(int *y) { y[2 * blockIdx.x * blockDim.x + threadIdx.x] = 1; }

// CHECK-LABEL: k_by_data
// CHECK-NOT: "exact": "1"
KERNEL k_by_data(int *y, const float *x) {
  if (x[FLAT] > 0)
    y[FLAT] = 1;
}

// CHECK-LABEL: k_either_pointer
// CHECK-NOT: "exact": "1"
KERNEL k_either_pointer(int *y, int *z, int pick) { (pick ? y : z)[FLAT] = 1; }

// CHECK-LABEL: k_early_exit
// CHECK-NOT: "exact": "1"
KERNEL k_early_exit(int *y, const float *x, int n) {
  for (int k = 0; k < n; k++) {
    y[FLAT * n + k] = 1;
    if (x[k] < 0)
      break;
  }
}
