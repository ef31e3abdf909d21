// A map as strided boxes, which is what one copy or one kernel can work on.
#pragma once

#include "runtime/memory/map.h"

typedef struct gs_patch {
  gs_box box; ///< Nested.
  uint64_t devices;
} gs_patch;

/// Appends to an stb_ds array, unless a recent patch of the same devices can take the box in.
void gs_patches_add(gs_patch **patches, gs_patch patch);

/// An stb_ds array of disjoint boxes, with `shift` added to their offsets.
gs_patch *gs_map_patches(const gs_run *map, int64_t shift);

/// How many have a label.
int64_t gs_map_bytes(const gs_run *map);
