#include "runtime/submit/scratch.h"

#include "runtime/device/capacity.h"
#include "runtime/device/links.h"
#include "runtime/device/window.h"
#include "support/array.h"

#include <string.h>

enum { ALIGNMENT = 256 };

static uint64_t taken[GS_MAX_DEVICES];
static gs_hazards hazards[GS_MAX_DEVICES];

void gs_scratch_rewind(void) {
  memset(taken, 0, sizeof taken);
}

CUdeviceptr gs_scratch_start(void) {
  return gs_devices.at[0].window + GS_LINK_TEST_BYTES;
}

CUresult gs_scratch_take(int device, size_t size, gs_use *use) {
  CUdeviceptr begin = gs_scratch_start() + taken[device];
  if (begin + size > gs_devices.at[0].window + gs_window_reserved_bytes())
    return CUDA_ERROR_OUT_OF_MEMORY;
  *use = (gs_use){.hazards = &hazards[device], .begin = begin, .end = begin + size, .writes = true};
  taken[device] += GS_ROUND_UP(size, ALIGNMENT);
  return GS_INSIST(gs_window_back(device, use->begin, use->end));
}

void gs_scratch_finish(int device) {
  gs_hazards_finish(&hazards[device], 0, UINT64_MAX);
}

void gs_scratch_close(void) {
  GS_EACH_DEVICE (device)
    gs_hazards_free(&hazards[device]);
}
