// Work that the copy engines cannot do, by the runtime's own kernels.
// A place is on the queue's device, on one with a working link to it, or in pinned memory.
#pragma once

#include "runtime/device/queue.h"

/// Copies `size` bytes from the `first` on. A place with no layout holds just those.
CUresult gs_helper_copy(gs_queue queue, gs_place to, gs_place from, size_t first, size_t size);

/// Sets each element to the value that changes nothing when it is combined.
CUresult gs_helper_fill_identity(gs_queue queue, gs_place target, size_t size,
                                 gs_combiner combiner);

/// Combines the `sources` into the target. Stores count where they differ from
/// `snapshot`, which is on the queue's device and has no gaps.
CUresult gs_helper_merge(gs_queue queue, gs_place target, size_t size, gs_combiner combiner,
                         const gs_place *sources, ptrdiff_t count, CUdeviceptr snapshot);

/// Call before data is laid out so that it needs them. Loading can wait for the device, which a
/// copy in a stream must not, and can fail, which half a launch must not.
CUresult gs_helpers_load(void);

void gs_helpers_close(void);
