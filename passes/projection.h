// An isl set without its unwanted dimensions, as plain rows of numbers.
#pragma once

#include <isl/set.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Each row is a constant, a factor for each dimension, and one for each variable that merely has
/// to exist. Its sum is never negative.
typedef struct gs_rows {
  int columns;
  int64_t *numbers; ///< An stb_ds array, row after row.
} gs_rows;

typedef struct gs_projection {
  char *text;      ///< In isl's notation.
  gs_rows *pieces; ///< An stb_ds array. The set is their union.
  bool exact;
} gs_projection;

/// From now on, isl calls that take too long fail quietly.
void gs_projection_start_budget(isl_ctx *context);

/// Keeps dimension i if `kept[i]`, and adds at most `room` variables to a piece. False if that
/// cannot be had in budget. The caller frees `result` either way.
bool gs_project(gs_projection *result, __isl_take isl_set *set, const bool *kept, int room);
void gs_projection_free(gs_projection *projection);

#ifdef __cplusplus
}
#endif
