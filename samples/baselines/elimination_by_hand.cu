#include "../elimination/subtract.cu"

/// One pivot's step for `count` rows, which lie one after another.
extern "C" __global__ void eliminate_rows(float *rows, int count, const float *pivot_row, int order,
                                          int pivot) {
  int column = pivot + 1 + blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < count && column < order)
    subtract(&rows[row * order], pivot_row, pivot, column);
}
