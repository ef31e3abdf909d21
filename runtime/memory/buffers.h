// The program's allocations: places in the window, which get backing only where they are used.
#pragma once

#include "runtime/memory/holders.h"
#include "runtime/submit/hazards.h"

#include <bsd/sys/tree.h>

/// Kernels read a little outside their arrays and ignore what they get. The driver's allocations
/// lie close together, so that works; here it needs backing.
enum { GS_MARGIN = 1 << 20 };

typedef struct gs_buffer {
  gs_span span;
  gs_span reserved; ///< With the gap before it and the padding after it.
  gs_holders holders;
  gs_hazards *hazards; ///< One a device.
  RB_ENTRY(gs_buffer) node;
} gs_buffer;

/// A span inside one buffer.
typedef struct gs_range {
  gs_buffer *buffer;
  gs_span span;
} gs_range;

CUresult gs_buffer_new(size_t size, CUdeviceptr *address);
/// Waits for the tracked commands that use it. Another thread's wide footprint can have added some.
void gs_buffer_free(gs_buffer *buffer);
void gs_buffers_close(void);

/// The buffer that `address` points into or just past, or NULL.
gs_buffer *gs_buffer_at(CUdeviceptr address);

/// Takes the next piece of `*rest` that lies in a buffer. False when there is none.
bool gs_next_range(gs_span *rest, gs_range *range);

/// Takes the next segment of `*rest`. False when that is empty.
bool gs_next_segment(gs_range *rest, gs_segment *segment);

uint64_t gs_buffers_free_bytes(void);
gs_span gs_whole_window(void);

static inline gs_use gs_use_of(gs_buffer *buffer, gs_span span, int device, bool writes) {
  return (gs_use){&buffer->hazards[device], span.begin, span.end, writes};
}
