#include "../common/block_sum.cu"

/// q = A p, and the sum of own[i] * q[i]. `own` is p from these rows on.
extern "C" __global__ void product(const int *start, const int *columns, const float *values,
                                   const float *p, const float *own, float *q, double *sum, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float term = 0;
  if (row < n) {
    float result = 0;
    for (int k = start[row]; k < start[row + 1]; k++)
      result += values[k] * p[columns[k]];
    q[row] = result;
    term = own[row] * result;
  }
  add_block_sum(sum, term);
}

/// Steps along p, and sums the squares of the new residual.
extern "C" __global__ void advance(float *x, float *r, const float *p, const float *q, float alpha,
                                   double *sum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float left = 0;
  if (i < n) {
    x[i] += alpha * p[i];
    left = r[i] -= alpha * q[i];
  }
  add_block_sum(sum, left * left);
}

extern "C" __global__ void turn(float *p, const float *r, float beta, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    p[i] = r[i] + beta * p[i];
}
