// The time that a kernel has lost by staying as it is, whole or split.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct gs_credit {
  double seconds; ///< Positive if they were lost by running whole.
  uint64_t since; ///< A rest voids a credit, and any split that gains voids a debt.
} gs_credit;

double gs_credit_seconds(const gs_credit *credit);

/// After a launch that had `before`, and to which a split was worth `gain`.
void gs_credit_settle(gs_credit *credit, double before, double gain, bool was_split);
