// Work that the copy engines cannot do, or that a graph does faster without them, by the runtime's
// own kernels. A place is on the kernel's device, on one with a working link to it, or in pinned
// memory.
#pragma once

#include "runtime/device/helper_job.h"
#include "runtime/device/queue.h"

/// A launch that the functions below fill in. It points into itself.
typedef struct gs_helper {
  gs_kernel_call call;
  gs_helper_job job;
  void *argument;
} gs_helper;

/// Copies `size` bytes from the `first` on. A place with no layout holds just those.
CUresult gs_helper_copy(gs_helper *helper, int device, gs_place to, gs_place from, size_t first,
                        size_t size);

/// Keeps a pointer to `moves`, whose addresses are the devices' own.
CUresult gs_helper_move(gs_helper *helper, int device, gs_moves *moves);

/// The value that changes nothing when it is combined.
uint64_t gs_identity_of(gs_combiner combiner);
CUresult gs_helper_fill_identity(gs_helper *helper, gs_place target, size_t size,
                                 gs_combiner combiner);

/// Combines the `sources` into the target. Stores count where they differ from
/// `snapshot`, which is on the target's device and has no gaps.
CUresult gs_helper_merge(gs_helper *helper, gs_place target, size_t size, gs_combiner combiner,
                         const gs_place *sources, ptrdiff_t count, CUdeviceptr snapshot);

/// Call before data is laid out so that it needs them. Loading can wait for the device, which a
/// copy in a stream must not, and can fail, which half a launch must not.
CUresult gs_helpers_load(void);
/// On every open device.
bool gs_helpers_are_loaded(void);
void gs_helpers_close(void);
