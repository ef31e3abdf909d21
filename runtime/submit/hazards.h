// The queued reads and writes of one device's copy of one buffer. Commands that conflict run in
// the order of their submission, whatever their lanes and streams.
#pragma once

#include "runtime/submit/lane.h"

typedef struct gs_hazards {
  struct gs_hazard *pending;
  ptrdiff_t kept;   ///< How many survived the last clean-up.
  uint64_t tape_id; ///< The latest tape that used these bytes,
  int tape_entry;   ///< and where that keeps its own list.
} gs_hazards;

typedef struct gs_use {
  gs_hazards *hazards;
  CUdeviceptr begin, end;
  bool writes;
  const gs_box *layout; ///< Its rows, which start at `begin`; NULL if it has no gaps.
  uint64_t batch;       ///< Uses of one batch never conflict. 0 is none.
} gs_use;

static inline gs_use gs_use_reading(gs_use use) {
  use.writes = false;
  return use;
}

static inline size_t gs_use_bytes(gs_use use) {
  return use.layout ? (size_t)gs_box_bytes(use.layout) : use.end - use.begin;
}

static inline bool gs_uses_conflict(const gs_use *a, const gs_use *b) {
  return (a->writes || b->writes) && a->begin < b->end && b->begin < a->end &&
         (!a->batch || a->batch != b->batch);
}

/// Makes `lane` wait for the earlier commands that conflict with `use`.
CUresult gs_hazards_wait(gs_lane *lane, const gs_use *use);

/// Notes the command that `fence` covers. It must have been through gs_hazards_wait.
void gs_hazards_add(const gs_use *use, gs_fence *fence);

/// Waits, on the host, for the commands that use any of [begin, end).
void gs_hazards_finish(gs_hazards *hazards, CUdeviceptr begin, CUdeviceptr end);

/// Waits, on the host, for the commands that are still queued.
void gs_hazards_free(gs_hazards *hazards);
