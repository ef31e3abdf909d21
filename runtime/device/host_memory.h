// Host memory, as the driver sees it.
#pragma once

#include "runtime/device/driver.h"

/// Host memory that every device can copy from and to in the background.
CUresult gs_pinned_alloc(void **memory, size_t size);
void gs_pinned_free(void *memory);

/// For an address outside the window.
bool gs_is_host_memory(CUdeviceptr address);
