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

gs_span gs_scratch_first(size_t size) {
  CUdeviceptr begin = gs_devices.at[0].window + GS_LINK_TEST_BYTES;
  return (gs_span){begin, begin + size};
}

CUresult gs_scratch_take(int device, size_t size, gs_use *use) {
  CUdeviceptr end = gs_scratch_first(taken[device] + size).end;
  if (end > gs_devices.at[0].window + gs_window_reserved_bytes())
    return CUDA_ERROR_OUT_OF_MEMORY;
  *use = (gs_use){.hazards = &hazards[device], .begin = end - size, .end = end, .writes = true};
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
