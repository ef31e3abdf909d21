// For telling sequences apart quickly. Where a collision would do harm, they are compared as well.
#pragma once

#include <stdint.h>

static inline uint64_t gs_hash(uint64_t so_far, uint64_t next) {
  uint64_t product = (so_far + next + 1) * 0x9E3779B97F4A7C15;
  return product ^ product >> 29;
}
