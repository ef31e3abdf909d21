// Each device's address window, and the granules that back it. Addresses are the program's.
// The store counts as a device here.
#pragma once

#include "runtime/device/devices.h"

typedef struct gs_mapping {
  CUdeviceptr begin, end;
  bool is_on_host;
  uint64_t last_use;
} gs_mapping;

/// Every window has the primary's size, so that translating a pointer is one addition.
CUresult gs_window_reserve(int device);

/// The start of a window holds no buffers. It is for testing links, for scratch memory, and for
/// pointers far before a buffer.
static inline uint64_t gs_window_reserved_bytes(void) {
  return gs_devices.window_size / 8 / gs_devices.granule * gs_devices.granule;
}

/// Backs the granules that [begin, end) touches: with host memory, once the device is full.
CUresult gs_window_back(int device, CUdeviceptr begin, CUdeviceptr end);

/// Whether that would take only the device's own memory.
bool gs_window_has_room(int device, CUdeviceptr begin, CUdeviceptr end);

/// A sorted stb_ds array, which lasts until the device's backing changes.
const gs_mapping *gs_window_mappings(int device);
/// The `last_use` of the mapping that was backed last.
uint64_t gs_window_latest_use(void);
/// Of the device's own memory.
uint64_t gs_window_bytes_on(int device);
uint64_t gs_window_bytes_on_host(void);

/// Frees the mappings that overlap [begin, end), unless `is_used` holds for their own range.
/// No queued work may use them.
void gs_window_release(int device, CUdeviceptr begin, CUdeviceptr end,
                       bool (*is_used)(CUdeviceptr begin, CUdeviceptr end));

/// Lets `reader` reach the memory of `owner`, present and future.
CUresult gs_window_share(int owner, int reader);

/// Frees all backing, on every device.
void gs_window_close(void);
