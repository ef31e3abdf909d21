#include "runtime/emulator/census.h"

#include "runtime/emulator/failure.h"

#include <inttypes.h>

emu_census emu_alive;
static emu_census swept;

void emu_census_note_sweep(emu_census before) {
  swept.allocations += before.allocations - emu_alive.allocations;
  swept.streams += before.streams - emu_alive.streams;
  swept.events += before.events - emu_alive.events;
  swept.modules += before.modules - emu_alive.modules;
}

#define OF_CONTEXTS_FORMAT                                                                         \
  "allocations=%" PRId64 " streams=%" PRId64 " events=%" PRId64 " modules=%" PRId64
#define OF_CONTEXTS(census)                                                                        \
  (census).allocations, (census).streams, (census).events, (census).modules

__attribute__((destructor)) static void print_census(void) {
  if (!emu_options.prints_leaks)
    return;
  gs_warn("driver calls: %" PRIu64, emu_calls);
  gs_warn("left at exit: " OF_CONTEXTS_FORMAT " mappings=%" PRId64 " handles=%" PRId64
          " reservations=%" PRId64 " graphs=%" PRId64 " contexts=%" PRId64,
          OF_CONTEXTS(emu_alive), emu_alive.mappings, emu_alive.handles, emu_alive.reservations,
          emu_alive.graphs, emu_alive.contexts);
  gs_warn("freed only with a context: " OF_CONTEXTS_FORMAT, OF_CONTEXTS(swept));
}
