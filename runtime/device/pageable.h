// Large copies of pageable memory. The driver stages them with one thread, which fills a fraction
// of the link; here several threads each keep two pinned slots going.
#pragma once

#include "runtime/device/queue.h"

/// Copies of about this many bytes are likely. If that repays it, a thread starts to pin the slots.
void gs_pageable_expect(size_t bytes);

/// Whether to use gs_pageable_copy.
/// The device's context is current.
bool gs_pageable_pays(gs_queue queue, CUdeviceptr address, const void *host, size_t size);

/// `address` is the device's own. It returns when the copy is over.
CUresult gs_pageable_copy(gs_queue queue, CUdeviceptr address, void *host, size_t size,
                          bool uploads);

void gs_pageable_close(void);
