#include "runtime/emulator/watch.h"

#include "runtime/emulator/grid.h"
#include "runtime/emulator/memory.h"
#include "runtime/emulator/record.h"
#include "support/array.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { REMEMBERED = 4 };

/// A box that the summary says is written in full.
typedef struct promise {
  const gs_box *box;
  uint64_t begin, size; ///< Of its hull.
  char *written;
} promise;

typedef struct allowed {
  uint64_t begin, end;
} allowed;

static promise *promises;
/// Recent ranges that passed every test, for each kind of access.
static allowed recent[GS_IMAGE_READ + GS_IMAGE_WRITE + 1][REMEMBERED];
static unsigned next_recent;

static const char *kernel_name(void) {
  return emu_running.launch->function->code->name;
}

static int running_device(void) {
  return emu_running.launch->function->module->context->device;
}

void emu_watch_begin(void) {
  const emu_launch *launch = emu_running.launch;
  memset(recent, 0, sizeof recent);
  for (const gs_box *box = launch->boxes; box && box < launch->boxes + launch->box_count; box++)
    if (box->kind == GS_WRITE && box->certain &&
        (uint64_t)gs_box_bytes(box) <= emu_options.memory) {
      uint64_t size = gs_box_extent(box, box->rank);
      if (size <= emu_options.memory)
        arrput(promises, ((promise){box, box->offset + launch->shift, size, GS_NEW(char, size)}));
    }
}

/// The optimiser drops a store of the value that was loaded, and such bytes are fetched anyway.
static bool may_be_read(uint64_t address) {
  const emu_launch *launch = emu_running.launch;
  for (const gs_box *box = launch->boxes; box < launch->boxes + launch->box_count; box++)
    if (box->kind == GS_READ && gs_box_column(box, (int64_t)(address - launch->shift)) >= 0)
      return true;
  return false;
}

/// Among the innermost `rank` steps that begin at `start`; -1 if there is none.
static int64_t first_hole(const promise *entry, int rank, int64_t start) {
  const gs_box *box = entry->box;
  for (int64_t at = start; rank == 0 && at < start + box->width; at++)
    if (!entry->written[at] && !may_be_read(entry->begin + at))
      return at;
  int64_t hole = -1;
  for (int64_t row = 0; rank > 0 && hole < 0 && row < box->steps[rank - 1].count; row++)
    hole = first_hole(entry, rank - 1, start + row * box->steps[rank - 1].stride);
  return hole;
}

void emu_watch_end(bool completed) {
  GS_EACH (entry, promises) {
    int64_t hole = completed ? first_hole(entry, entry->box->rank, 0) : -1;
    if (hole >= 0) {
      gs_warn("check: %s did not write byte %" PRId64 " of a box that its summary promises",
              kernel_name(), hole);
      abort();
    }
    free(entry->written);
  }
  arrfree(promises);
}

static void note_write(uint64_t address, uint64_t size) {
  GS_EACH (box, promises) {
    uint64_t begin = GS_MAX(address, box->begin),
             end = GS_MIN(address + size, box->begin + box->size);
    if (begin < end)
      memset(box->written + (begin - box->begin), 1, end - begin);
  }
}

/// The bytes round `address` that one box allows. Aborts if none does.
static allowed check_footprint(uint64_t address, uint64_t rights) {
  const emu_launch *launch = emu_running.launch;
  int64_t offset = (int64_t)(address - launch->shift);
  for (const gs_box *box = launch->boxes; box < launch->boxes + launch->box_count; box++) {
    // The optimiser may load bytes that it goes on to store, so a write allows a read.
    bool writable = box->kind == GS_WRITE || box->kind == GS_UPDATE;
    int64_t column = writable || !(rights & GS_IMAGE_WRITE) ? gs_box_column(box, offset) : -1;
    if (column >= 0)
      return (allowed){address - column, address - column + box->width};
  }
  const uint32_t *block = emu_running.block, *thread = emu_running.thread;
  gs_warn("check: block (%u,%u,%u) thread (%u,%u,%u) of %s %s 0x%" PRIx64 ", outside its footprint",
          block[0], block[1], block[2], thread[0], thread[1], thread[2], kernel_name(),
          rights & GS_IMAGE_WRITE ? "writes" : "reads", address);
  abort();
}

static allowed check_byte(uint64_t address, uint64_t rights) {
  int device = running_device();
  // Kernel code names its module's variables by their host addresses.
  const emu_region *region = emu_region_at(address | EMU_TAG);
  if (!region || region->kind != EMU_VARIABLE)
    region = emu_region_at(address);
  if (!region || !emu_may_access(region, device)) {
    gs_warn("%s on emulated device %d accessed 0x%" PRIx64 ", where it has no %s", kernel_name(),
            device, address, region ? "rights" : "memory");
    emu_fault(CUDA_ERROR_ILLEGAL_ADDRESS);
  }
  if (rights == (GS_IMAGE_READ | GS_IMAGE_WRITE) && emu_is_remote(region, device) &&
      !emu_links_carry_atomics()) {
    gs_warn("%s on emulated device %d made an atomic over a link that carries none", kernel_name(),
            device);
    emu_fault(CUDA_ERROR_ILLEGAL_ADDRESS);
  }
  uint64_t untag = (region->begin ^ address) & EMU_TAG;
  allowed range = {region->begin ^ untag, region->end ^ untag};
  if (!emu_running.launch->boxes || region->kind == EMU_VARIABLE)
    return range;
  allowed row = check_footprint(address, rights);
  return (allowed){GS_MAX(range.begin, row.begin), GS_MIN(range.end, row.end)};
}

static bool was_allowed(uint64_t address, uint64_t size, uint64_t rights) {
  for (const allowed *range = recent[rights]; range < recent[rights] + REMEMBERED; range++)
    if (address >= range->begin && address < range->end && size <= range->end - address)
      return true;
  return false;
}

/// A load over a link gives all ones, as a read that PCIe has aborted does.
static void *over_bad_link(uint64_t address, uint64_t size) {
  static _Alignas(64) char answer[64];
  const emu_region *region = emu_region_at(address);
  return region && emu_is_remote(region, running_device()) && size <= sizeof answer
             ? memset(answer, 0xFF, size)
             : emu_host_address(address);
}

void *emu_access(uint64_t address, uint64_t size, uint64_t rights) {
  if (!was_allowed(address, size, rights) && !emu_is_on_stack(address))
    for (uint64_t at = address; at - address < size;)
      at = (recent[rights][next_recent++ % REMEMBERED] = check_byte(at, rights)).end;
  if (rights & GS_IMAGE_WRITE)
    note_write(address, size);
  if (emu_options.record && emu_running.launch->boxes)
    emu_record_access(address, size, rights & GS_IMAGE_READ, rights & GS_IMAGE_WRITE);
  return emu_options.peer == EMU_PEER_BAD_LOADS && rights == GS_IMAGE_READ
             ? over_bad_link(address, size)
             : emu_host_address(address);
}
