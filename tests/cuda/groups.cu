// Cooperative groups within a block. From sm_80 on they ask for reserved shared memory.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cstdio>

namespace cg = cooperative_groups;

__global__ void sum(int *total) {
  cg::thread_block block = cg::this_thread_block();
  auto warp = cg::tiled_partition<32>(block);
  int own = cg::reduce(warp, static_cast<int>(block.group_index().x), cg::plus<int>());
  block.sync();
  if (warp.thread_rank() == 0)
    atomicAdd(total, own);
}

int main() {
  int *total = nullptr, result = 0;
  cudaMalloc(&total, sizeof result);
  cudaMemset(total, 0, sizeof result);
  sum<<<100, 64>>>(total);
  cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);
  puts(result == 64 * 4950 ? "PASS" : "FAIL");
}
