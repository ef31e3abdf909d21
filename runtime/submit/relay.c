#include "runtime/submit/relay.h"

#include "runtime/device/host_memory.h"
#include "support/array.h"

enum { RELAY_BYTES = 8 << 20, LARGEST_PIECE = RELAY_BYTES / 16, ALIGNMENT = 256 };

static void *memory;
static gs_hazards hazards;

bool gs_relay_take(uint64_t tape_id, size_t size, gs_use *use) {
  static uint64_t owner, taken;
  if (size > LARGEST_PIECE || (!memory && gs_pinned_alloc(&memory, RELAY_BYTES) != CUDA_SUCCESS))
    return false;
  // Each tape starts at the front, so that equal batches make equal tapes.
  if (owner != tape_id || taken + size > RELAY_BYTES)
    taken = 0;
  owner = tape_id;
  CUdeviceptr begin = (CUdeviceptr)memory + taken;
  *use = (gs_use){.hazards = &hazards, .begin = begin, .end = begin + size, .writes = true};
  taken += GS_ROUND_UP(size, ALIGNMENT);
  return true;
}

void gs_relay_close(void) {
  gs_hazards_free(&hazards);
  gs_pinned_free(memory);
  memory = NULL;
}
