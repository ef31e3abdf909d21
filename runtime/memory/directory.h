// Finds buffers by where they end. With many buffers the time goes in cache misses, so the ends lie
// close together, apart from the buffers.
#pragma once

#include "runtime/memory/spans.h"

struct gs_buffer;

/// No two buffers have the same end.
void gs_directory_add(uint64_t end, struct gs_buffer *buffer);

/// Returns the ends of the buffers before and after it; 0 and UINT64_MAX where there is none.
gs_span gs_directory_remove(uint64_t end);

/// The first buffer that ends at `address` or later; or NULL.
struct gs_buffer *gs_directory_find(uint64_t address);
