// The part fuses the same product as the original, whatever the optimiser learns from blockIdx.
// RUN: clang -x cuda --cuda-path=%cuda --cuda-device-only --cuda-gpu-arch=sm_75 -w -O3 \
// RUN:   -fpass-plugin=%plugin -fno-discard-value-names -emit-llvm -S %s -o - | FileCheck %s

extern "C" __global__ void dot(const float2 *in, float *out) {
  float2 pair = in[threadIdx.x];
  float near = threadIdx.x, far = blockIdx.x;
  out[blockIdx.x * blockDim.x + threadIdx.x] = far * pair.x + near * pair.y;
}

// CHECK: define {{.*}} @dot(
// CHECK: = fadd contract float [[TERMS:.*]]
// CHECK: define {{.*}} @dot_part_
// CHECK: = fadd contract float [[TERMS]]{{$}}
