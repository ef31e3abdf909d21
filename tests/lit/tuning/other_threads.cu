// A sum stays in memory where another thread could see it or own it, and a barrier is not copied.
// RUN: gridsplit-cc -arch=sm_80 -ptx --whole %s -o - | FileCheck %s --implicit-check-not='setp.{{..}}.u64'

#define LOOP(name, ...)                                                                                                                                                                                \
  extern "C" __global__ void name(int *in, int *sum, int *counter, int count) {                                                                                                                        \
    _Pragma("unroll 1") for (int k = 0; k < count; k++) { __VA_ARGS__; }                                                                                                                               \
  }

// CHECK-LABEL: .entry waits(
// CHECK: st.global
// CHECK: bar.sync
// CHECK: bra
LOOP(waits, *sum += in[k]; __syncthreads())

// CHECK-LABEL: .entry fences(
// CHECK: st.global
// CHECK: membar
// CHECK: bra
LOOP(fences, *sum += in[k]; __threadfence_block())

// CHECK-LABEL: .entry shuffles(
LOOP(shuffles, *sum += __shfl_xor_sync(~0U, in[k], 1))
// CHECK-LABEL: .entry counts(
LOOP(counts, *sum += in[k] + atomicAdd(counter, 1))
// CHECK-LABEL: .entry polls(
LOOP(polls, *sum += ((volatile int *)in)[k])
// CHECK-LABEL: .entry sometimes(
LOOP(sometimes, if (in[k]) *sum += in[k])

// CHECK-LABEL: .entry leaves(
// CHECK: bar.sync
// CHECK-NOT: bar.sync
extern "C" __global__ void leaves(const int *in, int *out, int count) {
  for (int k = 0; k < count && in[k]; k++) {
    __syncthreads();
    out[k] = 1;
  }
}
