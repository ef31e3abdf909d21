// The matrix of the conjugate gradient sample: a five-point Laplacian on a square, with a shift.
#pragma once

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
