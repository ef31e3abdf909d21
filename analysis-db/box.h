// Strided boxes of bytes: the unit of a footprint.
#pragma once

#include "analysis-db/summary.h"

typedef struct gs_step {
  int64_t stride;
  int64_t count;
} gs_step;

/// `width` bytes at offset + the sum of steps[i].stride * [0, steps[i].count).
typedef struct gs_box {
  int pointer;
  gs_access_kind kind;
  bool unbounded; ///< Anywhere in the pointer's allocation; the geometry means nothing.
  bool certain;   ///< Every byte is accessed. Otherwise any of them may be.
  int64_t offset;
  int64_t width;
  int rank;
  gs_step steps[GS_MAX_RANK];
} gs_box;

/// Sorts the steps and merges those that continue each other, keeping the same set of bytes.
/// Strides must not be negative.
void gs_box_simplify(gs_box *box);

/// The offset just past the last byte.
int64_t gs_box_end(const gs_box *box);

/// How far into one of the box's contiguous rows the byte at `offset` lies; -1 if it is in none.
int64_t gs_box_column(const gs_box *box, int64_t offset);
