// RUN: gridsplit-cc -arch=sm_80 -ptx %s -o - | FileCheck %s

// CHECK-LABEL: .entry neighbours(
// CHECK: ld.global.b32 {{.*}}, [[[CORNER:%rd[0-9]+]]
// CHECK: ld.global.b32 {{.*}}, [[[CORNER]]+
// CHECK: ld.global.b32 {{.*}}, [[[CORNER]]+
// CHECK: ld.global.b32 {{.*}}, [[[CORNER]]+
extern "C" __global__ void neighbours(const float *in, float *out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x > 0 && y > 0)
    out[y * 4096 + x] = in[(y - 1) * 4096 + (x - 1)] + in[y * 4096 + (x - 1)] + in[y * 4096 + (x + 1)] + in[(y + 1) * 4096 + (x - 1)];
}

// An unsigned index may wrap round, so these two are not always next to each other.
// CHECK-LABEL: .entry wraps(
// CHECK-COUNT-2: ld.global.b8 {{.*}}, [%rd{{[0-9]+}}];
extern "C" __global__ void wraps(const unsigned char *in, int *out, unsigned at) { out[threadIdx.x] = in[at] + in[at + 1]; }

// Nor are these, though the index has a sign in the end.
// CHECK-LABEL: .entry wraps_to_signed(
// CHECK-COUNT-2: ld.global.b8 {{.*}}, [%rd{{[0-9]+}}];
extern "C" __global__ void wraps_to_signed(const unsigned char *in, int *out, unsigned at) { out[threadIdx.x] = in[int(at)] + in[int(at + 1)]; }
