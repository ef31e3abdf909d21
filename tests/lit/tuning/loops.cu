// RUN: gridsplit-cc -arch=sm_80 -ptx %s -o - | FileCheck %s

// Four trips at a time, and a conditional branch back.
// CHECK-LABEL: .entry product(
// CHECK: [[LOOP:\$L__BB[0-9_]+]]: {{.*[[:space:]]+}}// =>This Inner Loop
// CHECK-COUNT-4: fma.rn.f32
// CHECK-NOT: {{fma|bra}}
// CHECK: @%p{{[0-9]+}} bra [[LOOP]];
extern "C" __global__ void product(const float *a, const float *b, float *c, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n)
    return;
  float sum = 0;
  for (int k = 0; k < n; k++)
    sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}

// CHECK-LABEL: .entry tile(
// CHECK-NOT: .local
// CHECK: ret;
extern "C" __global__ void tile(const float *a, const float *b, float *c, int n) {
  float sums[8][8] = {};
  for (int k = 0; k < n; k++)
    for (int i = 0; i < 8; i++)
      for (int j = 0; j < 8; j++)
        sums[i][j] += a[k * 8 + i] * b[k * 8 + j];
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++)
      c[(threadIdx.x * 8 + i) * n + j] = 2 * sums[i][j] + 3 * c[(threadIdx.x * 8 + i) * n + j];
}

__constant__ float edge[4];

// The constants are left in the branch that needs them.
// CHECK-LABEL: .entry rare(
// CHECK-NOT: ld.const
// CHECK: bra
// CHECK: ld.const
extern "C" __global__ void rare(const int *kinds, float *out, float x) {
  float sum = 0;
#pragma unroll
  for (int side = 0; side < 4; side++)
    if (kinds[side] < 0)
      sum += out[side] * (((x + edge[0]) * (x + edge[1]) + edge[2]) * x + edge[3]);
  out[threadIdx.x] = sum;
}
