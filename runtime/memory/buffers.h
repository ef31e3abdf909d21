// The program's allocations: places in the window, which get backing only where they are used.
#pragma once

#include "runtime/memory/holders.h"
#include "runtime/memory/spans.h"
#include "runtime/submit/hazards.h"

/// Kernels read a little outside their arrays and ignore what they get. The driver's allocations
/// lie close together, so that works; here it needs backing.
#define GS_MARGIN ((int64_t)gs_devices.granule / 2)

typedef struct gs_buffer {
  gs_span span;
  gs_span reserved; ///< With the gap before it and the padding after it.
  gs_map holders;   ///< Maps and sets count bytes from the buffer's start.
  uint64_t losses;  ///< Counts the times that a device may have ceased to hold some bytes.
  struct gs_seal *seals;
  struct gs_layout *layout; ///< Of the split launches that write it; or NULL.
  gs_hazards hazards[];     ///< For gs_hazards_of.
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

gs_map gs_range_set(gs_range range);

/// The same for a box of addresses that lies within `buffer`.
gs_map gs_box_set(const gs_buffer *buffer, const gs_box *box);

/// Spreads the homes of a range evenly over the crew, and forgets what it held.
void gs_range_reset(gs_range range);

/// Changes when a buffer comes or goes, or loses some backing.
uint64_t gs_buffers_version(void);
void gs_buffers_note_eviction(void);
uint64_t gs_buffers_bytes(void);
/// What one device would need to hold them all.
uint64_t gs_buffers_backing_bytes(void);
/// Whether the program may allocate this much more.
bool gs_buffers_have_room(size_t more);

/// Memory is crowded while the primary alone could not back every buffer, or the host backs any.
bool gs_buffers_would_crowd(size_t more);
static inline bool gs_is_crowded(void) {
  return gs_buffers_would_crowd(0);
}
gs_span gs_whole_window(void);

/// The store's come first.
static inline gs_hazards *gs_hazards_of(gs_buffer *buffer, int device) {
  return &buffer->hazards[(device + 1) % GS_MAX_DEVICES];
}

/// `box` has addresses for offsets, and must outlast the use.
static inline gs_use gs_use_of(gs_buffer *buffer, const gs_box *box, int device, bool writes) {
  return (gs_use){.hazards = gs_hazards_of(buffer, device),
                  .begin = box->offset,
                  .end = gs_box_end(box),
                  .writes = writes,
                  .layout = box->rank ? box : NULL};
}

static inline gs_box gs_box_of_run(const gs_buffer *buffer, const gs_run *run) {
  return (gs_box){.offset = (int64_t)buffer->span.begin + run->begin,
                  .width = run->end - run->begin};
}
