// The boxes that a launch has in one buffer, as sets of bytes.
#pragma once

#include "runtime/plan/part.h"

typedef struct gs_entry {
  gs_buffer *buffer;
  int part;
  const gs_box *box;
} gs_entry;

/// Entries of one buffer.
typedef struct gs_entries {
  const gs_entry *at, *end;
} gs_entries;

typedef enum gs_fit {
  GS_EXACT,
  GS_CLOSE, ///< Fills the gaps that cost less to copy than to skip.
  GS_LOOSE, ///< Fills all but wide gaps, which keeps ownership in few pieces.
} gs_fit;

typedef struct gs_selection {
  unsigned kinds; ///< A bit for each gs_access_kind.
  gs_fit fit;
  bool certain;                ///< The set may be too small but not too large. Else the reverse.
  const gs_combiner *combiner; ///< NULL for any.
} gs_selection;

enum {
  GS_READS = 1 << GS_READ | 1 << GS_WATCH,
  GS_WRITES = 1 << GS_WRITE | 1 << GS_UPDATE,
};

/// An stb_ds array, sorted by buffer and then by part.
gs_entry *gs_entries_of(const gs_part *parts);

gs_map gs_entries_set(gs_entries entries, gs_selection selection);

/// The bytes that each part touches, summed.
int64_t gs_parts_volume(const gs_part *parts);
