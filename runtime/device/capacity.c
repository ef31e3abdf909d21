#include "runtime/device/capacity.h"

#include "support/array.h"
#include "support/ram.h"

// For code and for the stacks of threads.
enum { DRIVERS_SHARE = 64 };

gs_capacities gs_capacity;
static uint64_t cap, totals[GS_MAX_DEVICES], slack[GS_MAX_DEVICES];

static int slices_a_gpu(void) {
  return gs_devices.count / gs_devices_gpu_count();
}

CUresult gs_capacity_survey(const gs_settings *settings) {
  cap = settings->memory_cap;
  // Spilled memory is pinned, and the program has its own arrays to keep.
  gs_capacity.host = settings->spill_cap != GS_NO_CAP ? settings->spill_cap : gs_usable_ram() / 2;
  gs_capacity.combined_total = 0;
  for (int i = 0; i < gs_devices.count; i++) {
    size_t total = 0;
    GS_TRY(gs_driver.cuDeviceTotalMem(&total, gs_devices.at[i].gpu));
    gs_capacity.combined_total += totals[i] = GS_MIN(cap, total / slices_a_gpu());
  }
  return CUDA_SUCCESS;
}

CUresult gs_capacity_measure(int device) {
  size_t free_bytes = 0, total = 0;
  GS_TRY(gs_driver.cuMemGetInfo(&free_bytes, &total));
  gs_capacity.of[device] = GS_MIN(cap, free_bytes);
  slack[device] = free_bytes - gs_capacity.of[device];
  if (device > 0)
    return CUDA_SUCCESS;
  // The others are taken to lose as much to their contexts as the primary has.
  uint64_t taken = totals[0] - GS_MIN(totals[0], free_bytes / slices_a_gpu());
  gs_capacity.combined = 0;
  for (int i = 0; i < gs_devices.count; i++)
    gs_capacity.combined += totals[i] - GS_MIN(taken, totals[i]);
  return CUDA_SUCCESS;
}

void gs_capacity_forget(int device) {
  gs_capacity.combined_total -= totals[device];
  gs_capacity.combined -= GS_MIN(
      totals[device], gs_capacity.combined - GS_MIN(gs_capacity.combined, gs_capacity.of[0]));
  for (int i = device; i < gs_devices.count; i++)
    totals[i] = totals[i + 1];
}

void gs_capacity_exhausted(int device, uint64_t bytes) {
  gs_capacity.of[device] = bytes;
  slack[device] = 0;
}

// While it is streamed, some data is both on a device and on the host.
uint64_t gs_capacity_for_allocations(void) {
  uint64_t host = gs_has_store() ? gs_capacity.host : 0;
  return GS_MAX(gs_capacity.combined, host + gs_capacity.combined / 2);
}

uint64_t gs_capacity_when_crowded(int device) {
  uint64_t own = gs_capacity.of[device], available = own + slack[device];
  if (gs_devices.are_emulated)
    return own;
  return GS_MIN(own, (available - available / DRIVERS_SHARE) / slices_a_gpu());
}
