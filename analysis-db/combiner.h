// How writes to the same bytes from several devices become one. Device code includes this too.
#pragma once

#include <stdbool.h>

typedef enum gs_operator {
  GS_NO_OPERATOR, ///< They cannot be combined.
  GS_STORE,       ///< A device that changed the element wins.
  GS_ADD,
  GS_FLOAT_ADD,
  GS_SIGNED_MIN,
  GS_SIGNED_MAX,
  GS_UNSIGNED_MIN,
  GS_UNSIGNED_MAX,
  GS_AND,
  GS_OR,
  GS_XOR,
  GS_OPERATOR_COUNT,
} gs_operator;

typedef struct gs_combiner {
  gs_operator with;
  int width; ///< The size and alignment of an element: 1, 2, 4, 8 or 16 bytes.
} gs_combiner;

static inline bool gs_same_combiner(gs_combiner a, gs_combiner b) {
  return a.with == b.with && a.width == b.width;
}
