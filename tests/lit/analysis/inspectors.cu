// Which kernels get an inspector, and in how many stages.
// RUN: gridsplit-cc -Rpass=gridsplit -ptx %s -o %t.ptx 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: grep -F .entry %t.ptx | FileCheck %s --implicit-check-not=_stage
// RUN: ptxas -arch=sm_90 %t.ptx -o %t.cubin

#define KERNEL extern "C" __global__ void
#define FLAT (blockIdx.x * blockDim.x + threadIdx.x)

// REMARK: remark: kernel 'product' can be split
// REMARK: read 4 bytes anywhere in the allocation of x, unless an inspector narrows it
// CHECK: product_stage1
// CHECK: product_stage2
KERNEL product(const int *start, const int *column, const float *x, float *y) {
  for (int k = start[FLAT]; k < start[FLAT + 1]; k++)
    y[FLAT] += x[column[k]];
}

// CHECK: table_stage1
KERNEL table(int **rows) { rows[blockIdx.y][FLAT] = 1; }

// Another kernel could fuse these into one rounding, and so find another index.
KERNEL rounded(const float *x, int *out, float a, float b) { out[(int)(a * x[FLAT] + b)] = 1; }

KERNEL through_shared(const int *where, int *out) {
  __shared__ int places[32];
  places[threadIdx.x] = where[FLAT];
  __syncthreads();
  out[where[places[31 - threadIdx.x]]] = 1;
}

KERNEL cyclic(const int *parents, int *roots) {
  int node = FLAT;
  while (parents[node] != node)
    node = parents[node];
  roots[FLAT] = node;
}
