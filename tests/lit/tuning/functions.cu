// As with nvcc, a device function is there for other modules only in relocatable code.
// RUN: gridsplit-cc -ptx %s -o - | FileCheck %s --implicit-check-not=.func
// RUN: gridsplit-cc -ptx --whole %s -o - | FileCheck %s --implicit-check-not='{{[.]func|_part_}}'
// RUN: gridsplit-cc -ptx -rdc=true %s -o - | FileCheck %s --check-prefixes=EXPORTED,CHECK

// EXPORTED: .visible .func {{.*}} twice(
extern "C" __device__ int twice(int value) { return 2 * value; }

// CHECK: .visible .entry fill(
extern "C" __global__ void fill(int *out) { out[blockIdx.x] = twice(blockIdx.x); }
