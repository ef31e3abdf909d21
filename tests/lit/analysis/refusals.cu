// RUN: %explain 2>%t.remarks | FileCheck %s --check-prefix=EXPLAIN
// RUN: FileCheck %s --implicit-check-not=remark: <%t.remarks
// RUN: ptxas -arch=sm_90 %t.ptx -o %t.cubin
// RUN: not grep _part_ %t.ptx
#include <cstdio>

#define KERNEL extern "C" __global__ void

// EXPLAIN: kernel ticket: runs whole: it uses the result of an atomic{{.*}}refusals.cu:[[#@LINE+3]])
KERNEL ticket(int *counter, int *out) {
  // CHECK: refusals.cu:[[#@LINE+1]]:{{.*}} remark: kernel 'ticket' runs on one device: it uses the result of an atomic
  out[atomicAdd(counter, 1)] = 1;
}

KERNEL fenced(int *out) {
  out[blockIdx.x] = 1;
  // CHECK: refusals.cu:[[#@LINE+1]]:{{.*}} remark: {{.*}} device-wide fence
  __threadfence();
}

// CHECK: refusals.cu:[[#@LINE+1]]:{{.*}} remark: {{.*}} pointer that comes from memory
KERNEL table(int **rows) { rows[blockIdx.x][0] = 1; }

// CHECK: refusals.cu:[[#@LINE+1]]:{{.*}} remark: {{.*}} value of the pointer 'cell'
KERNEL escapes(int *cell, size_t *out) { out[blockIdx.x] = (size_t)cell; }

// CHECK: refusals.cu:[[#@LINE+1]]:{{.*}} remark: {{.*}} value of the pointer 'cell'
KERNEL compares(int *cell, int **known, int *out) { out[blockIdx.x] = cell == *known; }

union Pun {
  int *pointer;
  size_t bits;
};

// CHECK: refusals.cu:[[#@LINE+1]]:{{.*}} remark: {{.*}} pointer 'pun.at0'
KERNEL punned(Pun pun) { pun.pointer[blockIdx.x] = pun.bits >> 32; }

__device__ int total;

// CHECK: refusals.cu:[[#@LINE+1]]:{{.*}} remark: {{.*}} module variable 'total'
KERNEL variable() { total = 1; }

// CHECK: refusals.cu:[[#@LINE+1]]:{{.*}} remark: {{.*}} it uses printf
KERNEL prints() { printf("hello\n"); }

KERNEL assembly(unsigned *out) {
  unsigned block;
  // CHECK: refusals.cu:[[#@LINE+1]]:{{.*}} remark: {{.*}} uses 'read.ptx.sreg.smid'
  asm("mov.u32 %0, %%smid;" : "=r"(block));
  out[block] = 1;
}

// CHECK: refusals.cu:[[#@LINE+1]]:{{.*}} remark: {{.*}} inline assembly 'red.global.add.u32 [$0], 1;'
KERNEL hidden_access(unsigned *out) { asm volatile("red.global.add.u32 [%0], 1;" : : "l"(out)); }

__device__ int depth(const int *parents, int node) { return node < 0 ? 0 : 1 + 2 * depth(parents, parents[node]); }

// CHECK: refusals.cu:[[#@LINE+1]]:{{.*}} remark: {{.*}} recursive{{.*}}depth(int const*, int)
KERNEL recursive(int *parents) { parents[0] = depth(parents, blockIdx.x); }

// CHECK: refusals.cu:[[#@LINE+1]]:{{.*}} remark: {{.*}} jumps into the middle of a loop
KERNEL irreducible(volatile int *out, int n) {
  int i = 0;
  if (out[1])
    goto inside;
  for (; i < n; i++) {
    out[0] = i;
  inside:
    out[2] = i;
  }
}
