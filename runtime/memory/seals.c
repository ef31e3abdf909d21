#include "runtime/memory/seals.h"

#include "runtime/memory/placement.h"
#include "support/array.h"

// Of one buffer. Nobody takes a seal off, so the oldest are broken.
enum { MOST_SEALS = 256 };

gs_seal gs_seal_put(gs_range range) {
  static uint64_t serial;
  gs_seal **seals = &range.buffer->seals;
  GS_EACH (seal, *seals)
    if (seal->span.begin == range.span.begin && seal->span.end == range.span.end)
      return *seal;
  if (arrlen(*seals) == MOST_SEALS)
    arrdel(*seals, 0);
  arrput(*seals, ((gs_seal){range.span, ++serial}));
  return arrlast(*seals);
}

bool gs_seal_is_intact(gs_seal seal) {
  const gs_buffer *buffer = gs_buffer_at(seal.span.begin);
  if (buffer)
    GS_EACH (held, buffer->seals)
      if (held->serial == seal.serial)
        return true;
  return false;
}

bool gs_seal_is_touched(gs_seal seal, const gs_buffer *buffer, const gs_run *set) {
  GS_EACH (run, set)
    if (buffer->span.begin + run->begin < seal.span.end &&
        seal.span.begin < buffer->span.begin + run->end)
      return true;
  return false;
}

void gs_seals_break(gs_buffer *buffer, const gs_run *set) {
  for (ptrdiff_t i = arrlen(buffer->seals) - 1; i >= 0; i--)
    if (gs_seal_is_touched(buffer->seals[i], buffer, set))
      arrdel(buffer->seals, i);
}

void gs_buffer_write(gs_buffer *buffer, const gs_run *set, gs_rule *rule, int device) {
  if (arrlen(set) == 0)
    return;
  gs_placements_note_write(buffer, set);
  buffer->losses++;
  gs_map_update(&buffer->holders, set, rule, device);
  gs_seals_break(buffer, set);
}
