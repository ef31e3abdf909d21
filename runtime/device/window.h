// Each device's address window, and the granules that back it. Addresses are the program's.
#pragma once

#include "runtime/device/devices.h"

/// Every window has the primary's size, so that translating a pointer is one addition.
CUresult gs_window_reserve(int device);

/// The start of a window holds no buffers. It is for testing links, for scratch memory, and for
/// pointers far before a buffer.
static inline uint64_t gs_window_reserved_bytes(void) {
  return gs_devices.window_size / 8 / gs_devices.granule * gs_devices.granule;
}

/// Backs the granules that [begin, end) touches.
CUresult gs_window_back(int device, CUdeviceptr begin, CUdeviceptr end);

/// Frees the mappings that overlap [begin, end), unless `is_used` holds for their own range.
/// No queued work may use them.
void gs_window_release(int device, CUdeviceptr begin, CUdeviceptr end,
                       bool (*is_used)(CUdeviceptr begin, CUdeviceptr end));

/// Lets `reader` reach the memory of `owner`, present and future.
CUresult gs_window_share(int owner, int reader);

/// Frees all backing, on every device.
void gs_window_close(void);
