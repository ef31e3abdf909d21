#include "runtime/memory/placement.h"

#include "runtime/memory/seals.h"
#include "support/array.h"

static bool is_watching;
static gs_placement *watched;

void gs_placements_watch(void) {
  is_watching = true;
}

gs_placement *gs_placements_finish(void) {
  gs_placement *placements = watched;
  GS_EACH (item, placements) {
    item->after = gs_map_copy(item->buffer->holders);
    item->moves = !gs_map_equals(item->before, item->after);
  }
  is_watching = false;
  watched = NULL;
  return placements;
}

static gs_placement *item_of(gs_buffer *buffer) {
  GS_EACH (item, watched)
    if (item->buffer == buffer)
      return item;
  arrput(watched, ((gs_placement){.buffer = buffer, .before = gs_map_copy(buffer->holders)}));
  return &arrlast(watched);
}

void gs_placements_note(gs_buffer *buffer) {
  if (is_watching)
    item_of(buffer);
}

void gs_placements_note_write(gs_buffer *buffer, const gs_run *set) {
  if (!is_watching)
    return;
  gs_map solid = gs_map_copy(set);
  gs_set_make_solid(&solid);
  gs_set_add(&item_of(buffer)->written, solid);
  gs_map_free(&solid);
}

bool gs_placements_match(const gs_placement *placements) {
  GS_EACH (item, placements)
    if (!gs_map_equals(item->buffer->holders, item->before))
      return false;
  return true;
}

void gs_placements_apply(const gs_placement *placements) {
  GS_EACH (item, placements) {
    gs_seals_break(item->buffer, item->written);
    if (!item->moves)
      continue;
    gs_map_free(&item->buffer->holders);
    item->buffer->holders = gs_map_copy(item->after);
    item->buffer->losses++;
  }
}

void gs_placements_free(gs_placement **placements) {
  GS_EACH (item, *placements) {
    gs_map_free(&item->before);
    gs_map_free(&item->after);
    gs_map_free(&item->written);
  }
  arrfree(*placements);
}
