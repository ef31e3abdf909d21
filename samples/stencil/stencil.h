// What the stencils and their hand-written multi-GPU versions agree on.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { BLOCK_WIDTH = 32, BLOCK_HEIGHT = 8, STENCIL_SEED = 3, MOST_CHECKED_CELLS = 200000 };

static inline bool is_inner(size_t place, size_t extent, size_t border) {
  return place >= border && place + border < extent;
}
