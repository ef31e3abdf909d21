// The integer points that satisfy some linear constraints, and the values of a linear form there.
//
// At compile time a pitch, a loop's step or a divisor is a symbol, so `y * pitch + x < n` is beyond
// isl. At a launch they are numbers, and a few steps turn such a set into strided boxes.
#pragma once

#include "analysis-db/box.h"

enum { GS_MAX_CONSTRAINTS = 48 };

/// No sum of GS_MAX_SUBSCRIPTS products of a factor and a bound overflows it.
__extension__ typedef __int128 gs_wide;
#define GS_INFINITY ((gs_wide)1 << 124)
/// No allocation is this large, and sums of a few such distances still fit in 64 bits.
#define GS_FARTHEST ((int64_t)1 << 56)

/// Both ends included. Either may be infinite.
typedef struct gs_interval {
  gs_wide min, max;
} gs_interval;

typedef struct gs_constraint {
  gs_interval allowed;
  int64_t factors[GS_MAX_SUBSCRIPTS];
} gs_constraint;

typedef struct gs_polytope {
  int rank;
  bool exact; ///< No constraint has been dropped.
  gs_wide offset;
  int64_t strides[GS_MAX_SUBSCRIPTS]; ///< Of the form. Each is nearer than GS_FARTHEST.
  gs_interval bounds[GS_MAX_SUBSCRIPTS];
  int constraint_count;
  gs_constraint constraints[GS_MAX_CONSTRAINTS];
} gs_polytope;

/// Some of the form's values: a box in which each value counts as one byte.
typedef struct gs_cell {
  gs_interval hull; ///< Holds even if the box is unbounded.
  gs_box box;
} gs_cell;

void gs_polytope_init(gs_polytope *polytope, int rank, const int64_t *strides);

/// Adds `constant` + the sum of factors[i] * subscript i >= 0.
void gs_polytope_require(gs_polytope *polytope, const int64_t *factors, int64_t constant);

/// Folds what it can into the bounds. False if that shows that there is no point.
bool gs_polytope_simplify(gs_polytope *polytope);

/// Replaces subscript `index`, whose factor in the constraint is 1 or -1, by the constraint's sum.
/// False, with nothing changed, if the numbers would grow too large.
bool gs_polytope_pivot(gs_polytope *polytope, int constraint, int index);

/// The values of subscript `index` at which the constraint holds whatever the others are.
gs_interval gs_polytope_safe_values(const gs_polytope *polytope, int constraint, int index);

void gs_polytope_drop(gs_polytope *polytope, int constraint);

/// The least and greatest of the sum of factors[i] * subscript i, within the bounds.
gs_interval gs_polytope_range(const gs_polytope *polytope, const int64_t *factors);

/// `sum` + `factor` * `interval`.
gs_interval gs_interval_add(gs_interval sum, int64_t factor, gs_interval interval);

static inline bool gs_is_finite(gs_interval interval) {
  return interval.min > -GS_INFINITY && interval.max < GS_INFINITY;
}

static inline gs_wide gs_interval_count(gs_interval interval) {
  if (interval.min > interval.max)
    return 0;
  return gs_is_finite(interval) ? interval.max - interval.min + 1 : GS_INFINITY;
}

static inline bool gs_is_near(gs_wide distance) {
  return distance > -GS_FARTHEST && distance < GS_FARTHEST;
}
