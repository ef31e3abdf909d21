// Strided boxes of bytes: the unit of a footprint.
#pragma once

#include "analysis-db/summary.h"

enum { GS_MAX_RANK = 6 };

typedef struct gs_step {
  int64_t stride;
  int64_t count;
} gs_step;

/// `width` bytes at offset + the sum of steps[i].stride * [0, steps[i].count).
typedef struct gs_box {
  int access; ///< Its index in the summary.
  gs_access_kind kind;
  gs_combiner combiner;
  bool unbounded; ///< Anywhere in the pointer's allocation; the geometry means nothing.
  bool certain;   ///< Every byte is accessed. Otherwise any of them may be.
  int64_t offset;
  int64_t width;
  int rank;
  gs_step steps[GS_MAX_RANK];
} gs_box;

/// Adds a step. A box that has too many gives up its innermost, and is no longer certain.
void gs_box_repeat(gs_box *box, gs_step step);

/// Makes `box` the union of both, if that is a box and as certain as they are.
bool gs_box_join(gs_box *box, const gs_box *other);

/// Fills the gaps of the innermost step.
void gs_box_fill_gaps(gs_box *box);

/// Sorts the steps and merges those that continue each other, keeping the same set of bytes.
/// Strides must not be negative.
void gs_box_simplify(gs_box *box);

/// Whether each step is at least as long as all that it repeats, so that rows never interleave.
bool gs_box_is_nested(const gs_box *box);

/// The bytes from the first to the last of the innermost `rank` steps.
int64_t gs_box_extent(const gs_box *box, int rank);

/// Counts a byte once for each row that holds it.
int64_t gs_box_bytes(const gs_box *box);

/// The offset just past the last byte.
int64_t gs_box_end(const gs_box *box);

/// How far into one of the box's contiguous rows the byte at `offset` lies; -1 if it is in none.
int64_t gs_box_column(const gs_box *box, int64_t offset);

int64_t gs_gcd(int64_t a, int64_t b);
