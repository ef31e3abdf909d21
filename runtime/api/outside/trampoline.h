// Calls whose signatures the runtime does not know. trampoline.S passes their arguments on
// untouched, after asking a slot's `route` where they should go.
#pragma once

#define GS_SPARE_SLOTS 4096
#define GS_SPARE_STUB_BYTES 16

#ifndef __ASSEMBLER__

#include <stdint.h>

typedef struct gs_route {
  void *target;
  uint64_t holds; ///< If not 0, the route took a hold, and gs_route_return follows the call.
} gs_route;

typedef struct gs_slot {
  void *entry; ///< gs_trampoline, until the route decides that it need not be asked again.
  gs_route (*route)(struct gs_slot *slot, void *const *integer_arguments);
  const char *name;
  void *target;
} gs_slot;

void gs_trampoline(void);
void gs_route_return(void);

/// Stub i jumps to the entry of slot i.
extern gs_slot gs_spare_slots[GS_SPARE_SLOTS];
extern const char gs_spare_stubs[GS_SPARE_SLOTS][GS_SPARE_STUB_BYTES];

#endif
