// The memory that a launch could reach, and the host's copies of it. Reading and writing go
// straight to each device, with no link between, and leave the holders as they are.
#pragma once

#include "runtime/api/parts.h"

typedef enum gs_version {
  GS_BEFORE,
  GS_AFTER_SPLIT,
  GS_AFTER_WHOLE,
  GS_AFTER_WHOLE_AGAIN,
  GS_ON_PRIMARY, ///< What the primary had after the split, stale bytes included.
  GS_VERSION_COUNT,
} gs_version;

/// A whole buffer, or a whole module variable.
typedef struct gs_region {
  gs_span span;
  gs_buffer *buffer;     ///< Or NULL,
  gs_variable *variable; ///< or this is.
  unsigned char *bytes[GS_VERSION_COUNT];
} gs_region;

static inline size_t gs_region_size(const gs_region *region) {
  return region->span.end - region->span.begin;
}

/// Fills an empty stb_ds array, which the caller frees either way, and backs it all on the primary.
CUresult gs_regions_find(gs_region **regions, const gs_parts_job *job);
void gs_regions_free(gs_region **regions);

/// Waits for all devices, and reads each byte from the one that wrote it.
CUresult gs_regions_gather(gs_region *regions, gs_stream *stream, gs_version version);

CUresult gs_regions_read_primary(gs_region *regions, gs_stream *stream, gs_version version);
CUresult gs_regions_write_primary(gs_region *regions, gs_stream *stream, gs_version version);

/// Makes a version the program's data, as an upload would.
CUresult gs_regions_adopt(gs_region *regions, gs_stream *stream, gs_version version);
