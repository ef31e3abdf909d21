// Where some buffers' bytes were before a run of commands, and after it. With the same start, the
// same commands end the same way, so they can be queued again with no bookkeeping.
#pragma once

#include "runtime/memory/buffers.h"

typedef struct gs_placement {
  gs_buffer *buffer;
  gs_map before, after;
  gs_map written; ///< Solid.
  bool moves;     ///< The two differ.
} gs_placement;

/// Between these two, each buffer that a command uses gets an item. The second returns them.
void gs_placements_watch(void);
gs_placement *gs_placements_finish(void);

/// Call before a command changes the buffer's holders, or relies on them.
void gs_placements_note(gs_buffer *buffer);
void gs_placements_note_write(gs_buffer *buffer, const gs_run *set);

/// These two hold only while gs_buffers_version() stays the same.
bool gs_placements_match(const gs_placement *placements);
void gs_placements_apply(const gs_placement *placements);

void gs_placements_free(gs_placement **placements);
