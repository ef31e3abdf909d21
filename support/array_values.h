// stb_ds arrays as values: assigned and compared byte by byte.
#pragma once

#include "support/array.h"

#include <string.h>

/// Appends `count` items to an array.
#define GS_APPEND(array, items, count)                                                             \
  ((count) > 0 ? (void)memcpy(arraddnptr(array, count), items, (count) * sizeof *(array)) : (void)0)

/// Makes `to` a copy of `from`, in the storage that it has.
#define GS_ASSIGN(to, from) (GS_CLEAR(to), GS_APPEND(to, from, arrlenu(from)))

#define GS_SAME(a, b)                                                                              \
  (arrlen(a) == arrlen(b) && (arrlen(a) == 0 || memcmp(a, b, arrlenu(a) * sizeof *(a)) == 0))
