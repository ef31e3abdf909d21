// A box of blocks on one device, and the memory that it touches.
#pragma once

#include "analysis-db/evaluate.h"
#include "runtime/memory/coherence.h"

typedef struct gs_part {
  int device;
  gs_blocks blocks;
  gs_box *boxes; ///< Bounded, with the program's addresses for offsets.
  gs_footprint footprint;
  gs_span *watches;
  gs_span *dense_reads;
  gs_span *overwritten;
} gs_part;

CUdeviceptr gs_pointer_argument(const gs_field *pointer, const char *arguments);

/// All that can be reached from `pointer`. That is its buffer only if it points to the start of
/// one: `table - 1000` can point into another buffer than the one that it is meant for.
gs_span gs_reach_of(CUdeviceptr pointer);

gs_part gs_part_new(gs_evaluator *evaluator, const char *arguments, int device, gs_blocks blocks);
void gs_part_free(gs_part *part);
