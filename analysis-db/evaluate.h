// A summary applied to one launch.
#pragma once

#include "analysis-db/box.h"

/// A box of whole blocks, both ends included.
typedef struct gs_blocks {
  uint32_t first[3];
  uint32_t last[3];
} gs_blocks;

typedef struct gs_evaluator {
  const gs_summary *summary;
  bool overflow; ///< In a value that any expression may use.
  /// The shapes that have been covered for the present blocks.
  struct gs_cell *cells;
  struct gs_shape_facts *facts;
  int64_t variables[GS_MAX_VARIABLES + GS_MAX_SUBSCRIPTS];
} gs_evaluator;

/// `arguments` is the packed buffer, of summary->argument_bytes.
void gs_evaluator_init(gs_evaluator *evaluator, const gs_summary *summary, const uint32_t grid[3],
                       const uint32_t block[3], const void *arguments);
void gs_evaluator_free(gs_evaluator *evaluator);

gs_blocks gs_evaluator_whole_grid(const gs_evaluator *evaluator);

/// The source line at which an integer may wrap round in this launch (0 if it is not known), or
/// -1 if none can. Footprints mean nothing unless this returns -1.
int gs_evaluator_wrapping_line(gs_evaluator *evaluator);

/// Appends what `blocks` access to the stb_ds array `*boxes`.
void gs_evaluator_footprint(gs_evaluator *evaluator, const gs_blocks *blocks, gs_box **boxes);

/// An estimate of the instructions that `blocks` run.
double gs_evaluator_instructions(gs_evaluator *evaluator, const gs_blocks *blocks);
