// Device memory comes from the window, or from the driver in direct mode.
#pragma once

#include "runtime/device/driver.h"

CUresult gs_api_alloc(CUdeviceptr *address, size_t size);
CUresult gs_api_alloc_pitched(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                              unsigned element_size);
CUresult gs_api_free(CUdeviceptr address);
CUresult gs_api_address_range(CUdeviceptr *base, size_t *size, CUdeviceptr address);
/// These two count the memory of all devices.
CUresult gs_api_memory_info(size_t *free_bytes, size_t *total);
CUresult gs_api_total_memory(size_t *bytes, CUdevice gpu);

/// Frees or unregisters pinned memory, once no device can still be copying it.
CUresult gs_api_release_host(CUresult (*release)(void *), void *memory);

CUresult gs_api_alloc_in_stream(CUstream handle, CUdeviceptr *address, size_t size);
CUresult gs_api_free_in_stream(CUstream handle, CUdeviceptr address);
/// Call before a stream is destroyed, since a new one may get its handle.
void gs_allocation_forget_stream(CUstream handle);

/// Frees everything. No work may be queued.
void gs_allocation_close(void);
