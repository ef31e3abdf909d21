// RUN: clang -fpass-plugin=%plugin -isystem %cuda/include -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=@cu
// RUN: clang -DCUDA_API_PER_THREAD_DEFAULT_STREAM -isystem %cuda/include -S -emit-llvm %s -o - \
// RUN:   | %opt -passes=gridsplit-host -S | FileCheck %s --check-prefix=THREAD --implicit-check-not=@cu
// RUN: gridsplit-cc -DCUDA_API_PER_THREAD_DEFAULT_STREAM %s -o %t
#include <cuda.h>

// CHECK: @release = {{.*}} ptr @gridsplit_cuMemFree_v2
CUresult (*release)(CUdeviceptr) = cuMemFree; // NOLINT(misc-use-internal-linkage)

// CHECK: define {{.*}} @cuteHelper(
// THREAD: define {{.*}} @cuteHelper(
int cuteHelper(void) { return 0; }

int main(void) {
  CUcontext context = 0;
  // CHECK: call i32 @gridsplit_cuCtxCreate_v4(
  cuCtxCreate(&context, 0, 0, 0);
  // CHECK: call i32 @gridsplit_cuMemcpyHtoD_v2(
  // THREAD: call i32 @gridsplit_cuMemcpyHtoD_v2_ptds(
  cuMemcpyHtoD(0, 0, 0);
  // CHECK: call i32 @gridsplit_cuLaunchKernel(
  // THREAD: call i32 @gridsplit_cuLaunchKernel_ptsz(
  cuLaunchKernel(0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0);
  // Calls that the runtime does not implement must pass through it too.
  // CHECK: call i32 @gridsplit_cuGraphLaunch(
  cuGraphLaunch(0, 0);
}
