// Growable arrays and hash maps, from stb_ds.
#pragma once

#include <stb/stb_ds.h>

/// Loops over an stb_ds array; `item` points at each element in turn.
#define GS_EACH(item, array)                                                                       \
  for (__typeof__((array)[0]) *item = (array), *item##_end = (item) ? (item) + arrlen(item) : 0;   \
       (item) != item##_end; ++(item))

/// Empties an array and keeps its storage.
#define GS_CLEAR(array) ((array) ? (void)(stbds_header(array)->length = 0) : (void)0)

#define GS_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define GS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GS_MAX(a, b) ((a) > (b) ? (a) : (b))
#define GS_ROUND_UP(value, unit) (((value) + (unit) - 1) / (unit) * (unit))

/// Zeroed bookkeeping. As with the arrays, a host that has no memory left for it ends the process.
#define GS_NEW(type, count) ((type *)gs_zeroed((count), sizeof(type)))
void *gs_zeroed(size_t count, size_t size) __attribute__((returns_nonnull, malloc));

/// Binary search: the first index whose `item` satisfies `condition`, or the array's length.
/// The condition must hold for all later items too.
#define GS_FIRST_WHERE(array, item, condition)                                                     \
  __extension__({                                                                                  \
    ptrdiff_t low_ = 0;                                                                            \
    for (ptrdiff_t high_ = arrlen(array); low_ < high_;) {                                         \
      const __typeof__((array)[0]) *item = &(array)[(low_ + high_) / 2];                           \
      if (condition)                                                                               \
        high_ = (low_ + high_) / 2;                                                                \
      else                                                                                         \
        low_ = (low_ + high_) / 2 + 1;                                                             \
    }                                                                                              \
    low_;                                                                                          \
  })
