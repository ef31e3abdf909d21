// Every read of blockIdx and gridDim is rewritten in the part, and none in the original.
// RUN: gridsplit-cc -ptx %s -o %t.ptx && FileCheck %s <%t.ptx
// RUN: ptxas -arch=sm_90 %t.ptx -o %t.cubin

__device__ __noinline__ unsigned backwards() { return gridDim.x - 1 - blockIdx.x; }
__device__ __noinline__ unsigned place() { return backwards() * blockDim.x + threadIdx.x; }
__device__ __noinline__ float heavy(float x) { return x * x; }

extern "C" __global__ void fill(float *out) { out[place()] = heavy(threadIdx.x); }

// CHECK: // gridsplit-db: "fingerprint": "[[FINGERPRINT:[0-9a-f]+]]"
// CHECK: .entry fill(
// CHECK-NEXT: fill_param_0
// CHECK-NEXT: )
// CHECK: .entry fill_part_[[FINGERPRINT]](
// CHECK: .param .u32 fill_part_[[FINGERPRINT]]_param_6
// CHECK-NOT: {{nctaid|place|backwards}}
// CHECK: call{{.*}}heavy
// CHECK-NOT: {{nctaid|place|backwards}}
// CHECK: // gridsplit-seal:
