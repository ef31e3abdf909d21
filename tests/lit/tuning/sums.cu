// A sum in memory moves to a register only where the arrays do not overlap.
// RUN: gridsplit-cc --emulator %s -o %t
// RUN: env GRIDSPLIT_DEVICES=emu:1 %t
// RUN: gridsplit-cc -arch=sm_80 -ptx %s -o - | FileCheck %s
#include <algorithm>
#include <cstdio>

__host__ __device__ void add_column(const int *in, int *sum, int count, int stride) {
  for (int k = 0; k < count; k++)
    *sum += 3 * in[k * stride];
}

// CHECK-LABEL: .entry always(
// CHECK: setp.{{..}}.u64
extern "C" __global__ void always(const int *in, int *sum, int count, int stride) { add_column(in, sum, count, stride); }

// Here the range that a test would cover may reach past the buffer, so there is none.
// CHECK-LABEL: .entry sometimes(
// CHECK-NOT: setp.{{..}}.u64
// CHECK: ret;
extern "C" __global__ void sometimes(const int *in, int *sum, int count, int end) {
  for (int k = 0; k < count; k++)
    *sum += k * k % 7 < end ? in[k] : 1;
}

// Nor is there where each trip chooses its array, since the test would cover all of both.
// CHECK-LABEL: .entry either(
// CHECK-NOT: setp.{{..}}.u64
// CHECK: ret;
extern "C" __global__ void either(const int *few, const int *many, int *sum, int count, int end) {
  for (int k = 0; k < count; k++)
    *sum += (k * k % 7 < end ? few : many)[k];
}

int main() {
  constexpr int size = 48, first = 24;
  int *data, wanted[size], found[size];
  cudaMalloc(&data, sizeof wanted);
  for (int stride : {-2, -1, 0, 1, 2})
    for (int count : {0, 1, 4, 9})
      for (int sum = 0; sum < size; sum++) {
        std::generate_n(wanted, size, [value = 0]() mutable { return ++value; });
        cudaMemcpy(data, wanted, sizeof wanted, cudaMemcpyHostToDevice);
        always<<<1, 1>>>(data + first, data + sum, count, stride);
        cudaMemcpy(found, data, sizeof found, cudaMemcpyDeviceToHost);
        add_column(wanted + first, wanted + sum, count, stride);
        if (!std::equal(found, found + size, wanted))
          return printf("wrong with stride %d, count %d, sum at %d\n", stride, count, sum);
      }
}
