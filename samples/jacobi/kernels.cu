#include "../common/block_sum.cu"

/// One sweep over the inner cells, and the sum of the squares of their changes.
extern "C" __global__ void relax(const float *in, float *out, int width, int height, double *sum) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float change = 0;
  if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
    const float *cell = &in[y * width + x];
    float next = 0.25F * (cell[-width] + cell[-1] + cell[1] + cell[width]);
    out[y * width + x] = next;
    change = next - *cell;
  }
  add_block_sum(sum, change * change);
}
