// Pinned host memory for copies between devices that have no usable link.
#pragma once

#include "runtime/submit/lane.h"

enum { GS_STAGING_SLOTS = 4, GS_STAGING_SLOT_BYTES = 1 << 20 };

/// A ring of slots, so that one half of a copy overlaps the other half of the one before.
typedef struct gs_staging {
  char *memory;
  int next;
  gs_fence *emptied[GS_STAGING_SLOTS];
} gs_staging;

/// Queues a slot at a time: down on `source`, then up on `target`.
CUresult gs_staging_copy(gs_staging *staging, gs_lane *target, gs_place to, gs_lane *source,
                         gs_place from, size_t size);

/// Hands the ring on to the next stream that needs one, since copies may still be using it.
void gs_staging_retire(gs_staging *staging);

/// Frees the retired rings. No work may be queued.
void gs_staging_close(void);
