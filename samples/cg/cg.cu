// Conjugate gradient on a sparse matrix. The host reads two sums in each step.
// A long run solves the same system several times.
// usage: cg [SIDE [STEPS]], for SIDE * SIDE rows
#include "../common/runtime_sample.h"
#include "kernels.cu"
#include "problem.h"

#include <cmath>

int main(int argc, char **argv) {
  int side = number_argument(argc, argv, 1, 100), steps = number_argument(argc, argv, 2, 20);
  int n = side * side, blocks = blocks_for(n, CG_BLOCK);
  std::vector<int> start(n + 1), columns(size_t{MOST_IN_A_ROW} * n);
  std::vector<float> values(columns.size());
  make_rows(side, 0, n, start.data(), columns.data(), values.data());
  float *noise = random_floats(n, CG_SEED);
  std::vector<float> b(noise, noise + n);
  free(noise);

  int *d_start = to_device(start), *d_columns = to_device(columns);
  float *d_values = to_device(values), *d_b = to_device(b), *r = to_device(b), *p = to_device(b);
  float *x = to_device(std::vector<float>(n)), *q = to_device(std::vector<float>(n));
  double *sum = to_device(std::vector<double>(1)), squares = 0;
  for (double each : b)
    squares += each * each;
  double first_squares = squares, scale = std::sqrt(squares);

  int taken = 0;
  run_steps(steps, [&] {
    if (taken++ == steps_in_a_solve(side)) {
      CHECK(cudaMemsetAsync(x, 0, n * sizeof *x));
      copy(r, d_b, n, cudaMemcpyDeviceToDevice);
      copy(p, d_b, n, cudaMemcpyDeviceToDevice);
      squares = first_squares;
      taken = 1;
    }
    CHECK(cudaMemsetAsync(sum, 0, sizeof *sum));
    product<<<blocks, CG_BLOCK>>>(d_start, d_columns, d_values, p, p, q, sum, n);
    auto alpha = static_cast<float>(squares / to_host(sum, 1)[0]);
    CHECK(cudaMemsetAsync(sum, 0, sizeof *sum));
    advance<<<blocks, CG_BLOCK>>>(x, r, p, q, alpha, sum, n);
    double before = squares;
    squares = to_host(sum, 1)[0];
    turn<<<blocks, CG_BLOCK>>>(p, r, static_cast<float>(squares / before), n);
  });

  // The residual that the steps carried along must be the true one.
  std::vector<float> solution = to_host(x, n);
  double true_squares = 0;
  for (int row = 0; row < n; row++) {
    double left = b[row];
    for (int k = start[row]; k < start[row + 1]; k++)
      left -= static_cast<double>(values[k]) * solution[columns[k]];
    true_squares += left * left;
  }
  printf("residual: %.4g\n", std::sqrt(true_squares) / scale);
  print_weighted_sum(solution.data(), n);
  print_checksum(solution.data(), n);
  return verdict(std::fabs(std::sqrt(true_squares) - std::sqrt(squares)) < 0.01 * scale);
}
