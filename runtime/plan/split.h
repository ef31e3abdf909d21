// A launch in parts: what each needs and writes, and whether they can run side by side.
// thesis-notes/safe-split.md gives the rules.
#pragma once

#include "runtime/memory/contests.h"
#include "runtime/plan/part.h"

typedef struct gs_split {
  gs_part *parts; ///< If there are several, on the first members of the crew.
  gs_contest *contests;
  bool writes_exactly; ///< No part takes over the gaps between the rows that it writes.
} gs_split;

/// Gives the parts their footprints, and finds the contests. False if the split is not safe.
bool gs_split_complete(gs_split *split, const gs_summary *summary, gs_message *reason);
void gs_split_free(gs_split *split);

/// What must move before the parts can run, and for the merges after them.
uint64_t gs_split_stale_bytes(const gs_split *split);
uint64_t gs_split_merged_bytes(const gs_split *split);

/// The most that any part needs backed.
uint64_t gs_split_backing_bytes(const gs_split *split);

/// Whether what the parts write, or else `or_needs` what they need, is in rows with gaps.
bool gs_split_has_gaps(const gs_split *split, bool or_needs);
