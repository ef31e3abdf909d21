// The program sees one device, unless it is left alone. Every context that it makes is that
// device's one context.
#pragma once

#include "runtime/device/driver.h"

extern uint64_t gs_contexts_destroyed;

/// The driver's handle for the program's `device`; an invalid one for any other.
CUdevice gs_api_gpu(CUdevice device);
CUresult gs_api_device_count(int *count);
CUresult gs_api_device(CUdevice *device, int ordinal);

CUresult gs_api_context_retain(CUcontext *context, CUdevice device);
CUresult gs_api_context_release(CUdevice device);
CUresult gs_api_context_reset(CUdevice device);
CUresult gs_api_context_create(CUcontext *context, bool has_limits, unsigned flags,
                               CUdevice device);
CUresult gs_api_context_destroy(CUcontext context);
CUresult gs_api_context_synchronize(CUcontext context);
