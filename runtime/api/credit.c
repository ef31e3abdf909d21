#include "runtime/api/credit.h"

#include "runtime/api/mode.h"
#include "support/array.h"

static uint64_t gaining_splits;

static uint64_t clock_of(const gs_credit *credit) {
  return credit->seconds < 0 ? gaining_splits : gs_mode.rests;
}

double gs_credit_seconds(const gs_credit *credit) {
  return credit->since == clock_of(credit) ? credit->seconds : 0;
}

void gs_credit_settle(gs_credit *credit, double before, double gain, bool was_split) {
  gaining_splits += was_split && gain > 0;
  if (was_split)
    credit->seconds = gain > 0 ? 0 : GS_MIN(before, 0) + gain;
  else
    credit->seconds = GS_MAX(before, 0) + GS_MAX(gain, 0);
  credit->since = clock_of(credit);
}
