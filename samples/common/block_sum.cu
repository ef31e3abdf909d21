// Adds up a value of each thread of a block, and adds that to a total. Blocks are whole warps.
__device__ inline void add_block_sum(double *total, float value) {
  __shared__ float of_warps[32];
  unsigned rank = threadIdx.y * blockDim.x + threadIdx.x;
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_down_sync(~0U, value, distance);
  if (rank % 32 == 0)
    of_warps[rank / 32] = value;
  __syncthreads();
  if (rank > 0)
    return;
  for (unsigned warp = 1; warp < blockDim.x * blockDim.y / 32; warp++)
    value += of_warps[warp];
  atomicAdd(total, static_cast<double>(value));
}
