// The size of a grid or a block.
#pragma once

#include <stdint.h>

static inline uint64_t gs_volume(const uint32_t size[3]) {
  return (uint64_t)size[0] * size[1] * size[2];
}

static inline double gs_threads(const uint32_t grid[3], const uint32_t block[3]) {
  return (double)gs_volume(grid) * (double)gs_volume(block);
}
