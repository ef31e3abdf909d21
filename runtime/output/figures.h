// What the table, the JSON and the advice work out from a kernel's record.
#pragma once

#include "runtime/report.h"

/// Why some of its launches ran whole; or NULL.
static inline const char *gs_kernel_reason(const gs_kernel_record *record) {
  return record->split_launches < record->launches ? record->reason.text : NULL;
}

/// The launches that GRIDSPLIT_VERIFY did not judge, and why; NULL if there are none.
static inline uint64_t gs_kernel_skipped(const gs_kernel_record *record) {
  return record->launches - record->verdicts.same - record->verdicts.different;
}
const char *gs_kernel_skip_reason(const gs_kernel_record *record);

/// On all devices together: its samples, and its other threads at their pace. 0 with no sample.
double gs_kernel_seconds(const gs_kernel_record *record);
/// "measured" if that has all its launches, "sampled" if some, and otherwise "none".
const char *gs_kernel_timing(const gs_kernel_record *record);
/// Estimated, for the bytes that moved for it.
double gs_kernel_moving_seconds(const gs_kernel_record *record);
