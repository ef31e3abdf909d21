// What the elimination and its hand-written multi-GPU version agree on.
#pragma once

#include "../common/sample.h"

enum { BLOCK_COLUMNS = 32, BLOCK_ROWS = 8, ELIMINATION_SEED = 6 };

/// Its diagonal dominates, so no rows need be swapped.
static inline float *new_matrix(int order) {
  float *matrix = random_floats((size_t)order * order, ELIMINATION_SEED);
  for (size_t i = 0; i < (size_t)order; i++)
    matrix[i * order + i] += (float)order;
  return matrix;
}
