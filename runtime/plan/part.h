// A box of blocks on one device, and the memory that it touches.
#pragma once

#include "runtime/memory/coherence.h"
#include "runtime/plan/request.h"

typedef struct gs_part {
  int device;
  gs_blocks blocks;
  gs_box *boxes;    ///< With addresses for offsets. One with no bound covers its pointer's reach.
  gs_span *reaches; ///< For each box, the part of its hull that the kernel can get at.
  gs_footprint footprint;
} gs_part;

CUdeviceptr gs_pointer_argument(const gs_field *pointer, const char *arguments);

/// All that can be reached from `pointer`. That is its buffer only if it points to the start of
/// one: `table - 1000` can point into another buffer than the one that it is meant for.
gs_span gs_reach_of(CUdeviceptr pointer);

/// With no footprint yet. `probed` is the inspector's range for each probe; or NULL.
gs_part gs_part_new(gs_evaluator *evaluator, const char *arguments, int device, gs_blocks blocks,
                    const gs_span *probed);
void gs_part_free(gs_part *part);
void gs_part_move(gs_part *part, int device);

/// Adds to its footprint each box's reach, and as much of the margins round that as the box covers.
void gs_part_find_backing(gs_part *part);

/// Drops the boxes of the accesses that the inspector does not make in this stage.
void gs_part_keep_slice(gs_part *part, const gs_summary *summary, int stage);
