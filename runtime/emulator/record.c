#include "runtime/emulator/record.h"

#include "runtime/emulator/memory.h"
#include "support/array.h"

#include <inttypes.h>

enum { PAGE = 4096 };

static struct {
  uint64_t key;
  uint64_t *value; ///< For each byte, a bit for each device that holds it.
} *pages;

static uint64_t needed;

static uint64_t *holders_at(uint64_t offset) {
  uint64_t number = offset / PAGE, *page = hmget(pages, number);
  if (!page)
    hmput(pages, number, page = GS_NEW(uint64_t, PAGE));
  return page + offset % PAGE;
}

void emu_record_access(uint64_t address, uint64_t size, bool reads, bool writes) {
  const emu_region *region = emu_region_at(address);
  if (!region || region->kind != EMU_MAPPING)
    return;
  uint64_t own = (uint64_t)1 << region->device, offset = emu_offset_in_reservation(address);
  for (uint64_t *holders = NULL; size > 0; size--, offset++) {
    holders = holders && offset % PAGE ? holders + 1 : holders_at(offset);
    needed += reads && *holders && !(*holders & own);
    *holders = writes ? own : *holders ? *holders | own : 0;
  }
}

__attribute__((destructor)) static void print_total(void) {
  if (emu_options.record)
    gs_warn("record: kernels read %" PRIu64 " bytes that only other devices held", needed);
}
