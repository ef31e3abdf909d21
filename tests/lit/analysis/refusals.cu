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

struct Node {
  Node *next;
};

// EXPLAIN: kernel chase: runs whole
// EXPLAIN-NEXT: to change that: pass the buffer as an argument
KERNEL chase(Node *node, int *out) {
  // CHECK: refusals.cu:[[#@LINE+1]]:{{.*}} remark: {{.*}} cannot be worked out ahead{{.*}}; pass the buffer
  while ((node = node->next))
    out[blockIdx.x]++;
}

__device__ int total;

// CHECK: refusals.cu:[[#@LINE+1]]:{{.*}} remark: {{.*}} module variable 'total', or changes it in ways that do not combine
KERNEL variable() { atomicAdd(&total, 1), atomicMax(&total, 5); }

// CHECK: refusals.cu:[[#@LINE+1]]:{{.*}} remark: {{.*}} address of a module variable
KERNEL escapes(int **out) { out[blockIdx.x] = &total; }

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
