// One trip of the outer loop may write what the next reads, though each passes its own test for
// overlap. So nothing may tell later passes that the accesses are apart.
// RUN: clang --cuda-path=%cuda --cuda-device-only --cuda-gpu-arch=sm_80 -w -O3 -fpass-plugin=%plugin \
// RUN:   -fno-discard-value-names -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not='!noalias'

// CHECK-LABEL: @rows(
// CHECK: found.conflict
extern "C" __global__ void rows(const int *a, const int *b, int *c, int n) {
#pragma unroll 2
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      c[i] += a[i & 1] * b[k];
}
