// The matrix of the conjugate gradient sample: a five-point Laplacian on a square, with a shift.
#pragma once

#include <stdio.h>

enum { CG_BLOCK = 256, CG_SEED = 5, MOST_IN_A_ROW = 5 };

/// Writes the rows from `first` to before `end` in CSR form, and returns the number of entries.
static inline int make_rows(int side, int first, int end, int *start, int *columns, float *values) {
  int entries = 0;
  for (int row = first; row < end; row++) {
    const int neighbours[MOST_IN_A_ROW] = {row - side, row % side ? row - 1 : -1, row,
                                           (row + 1) % side ? row + 1 : -1, row + side};
    start[row - first] = entries;
    for (int i = 0; i < MOST_IN_A_ROW; i++)
      if (neighbours[i] >= 0 && neighbours[i] < side * side) {
        columns[entries] = neighbours[i];
        values[entries++] = neighbours[i] == row ? 4.001F : -1;
      }
  }
  return start[end - first] = entries;
}

/// The solver starts again after this many steps, well before its residual underflows.
static inline int steps_in_a_solve(int side) {
  return side < 500 ? side : 500;
}

/// Sums by atomics may be regrouped, so two right solutions need agree only in this, and roughly.
static inline void print_weighted_sum(const float *solution, int rows) {
  double sum = 0;
  for (int row = 0; row < rows; row++)
    sum += (double)solution[row] * (row % 7 - 2);
  printf("weighted sum: %.12g\n", sum);
}
