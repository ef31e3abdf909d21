// Compares two results of one launch, allowing for what CUDA leaves open.
#pragma once

#include "runtime/api/verify/regions.h"

typedef struct gs_difference {
  const gs_region *region; ///< NULL if there is none.
  size_t offset;           ///< Of the first byte that differs.
  int float_width;         ///< If it is in a floating sum; or 0.
  const char *excuse;      ///< For other bytes that differ, and may; or NULL.
} gs_difference;

/// Between `version` and GS_AFTER_WHOLE.
gs_difference gs_first_difference(const gs_region *regions, const gs_parts_job *job,
                                  gs_version version);

/// The element of a floating sum that has the byte.
double gs_float_at(const gs_region *region, gs_version version, size_t offset, int width);

/// Why the order of the launch's threads may show anywhere in its results; or NULL.
const char *gs_order_matters(const gs_parts_job *job);
