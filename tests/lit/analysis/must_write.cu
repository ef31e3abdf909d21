// Must-write is never too large: an access is "at most" unless it stores to every point.
// RUN: %explain | FileCheck %s

#define KERNEL extern "C" __global__ void
#define FLAT (blockIdx.x * blockDim.x + threadIdx.x)

// CHECK-LABEL: k_every_thread
// CHECK-NEXT: write {{[^,]*$}}
KERNEL k_every_thread(int *y) { y[FLAT] = 1; }

// CHECK-LABEL: k_tile
// CHECK-NEXT: write {{[^,]*$}}
KERNEL k_tile(int *y) { y[blockIdx.x * 16 + threadIdx.x] = 1; }

// CHECK-LABEL: k_with_gaps
// CHECK-NEXT: write 4 bytes at y + 4*threadIdx.x + 8*blockDim.x*blockIdx.x{{$}}
KERNEL k_with_gaps(int *y) { y[2 * blockIdx.x * blockDim.x + threadIdx.x] = 1; }

// CHECK-LABEL: k_by_data
// CHECK: write {{.*}}, at most
KERNEL k_by_data(int *y, const float *x) {
  if (x[FLAT] > 0)
    y[FLAT] = 1;
}

// CHECK-LABEL: k_either_pointer
// CHECK: write {{.*}}, at most
KERNEL k_either_pointer(int *y, int *z, const int *pick) { (*pick ? y : z)[FLAT] = 1; }

// CHECK-LABEL: k_early_exit
// CHECK: write {{.*}}, at most
KERNEL k_early_exit(int *y, const float *x, int n) {
  for (int k = 0; k < n; k++) {
    y[FLAT * n + k] = 1;
    if (x[k] < 0)
      break;
  }
}
