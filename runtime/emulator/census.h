// What a program has made and not yet freed, which `leaks=1` prints at exit.
#pragma once

#include <stdint.h>

typedef struct emu_census {
  /// These end with their context.
  int64_t allocations, streams, events, modules;
  int64_t mappings, handles, reservations, graphs, contexts;
} emu_census;

extern emu_census emu_alive;

/// Call after the end of a context, with the figures from before it.
void emu_census_note_sweep(emu_census before);
