#include "runtime/output/figures.h"

#include "support/array.h"

const char *gs_kernel_skip_reason(const gs_kernel_record *record) {
  if (!gs_kernel_skipped(record))
    return NULL;
  if (record->streamed_launches)
    return "memory was short, so it ran in tiles";
  return record->verdicts.excuse ? record->verdicts.excuse : record->reason.text;
}

double gs_kernel_seconds(const gs_kernel_record *record) {
  const gs_timing *timing = &record->timing;
  if (timing->threads == 0)
    return 0;
  return timing->seconds + GS_MAX(record->threads - timing->threads, 0) * timing->weighted_seconds /
                               timing->weighted_threads;
}

const char *gs_kernel_timing(const gs_kernel_record *record) {
  double timed = record->timing.threads;
  return timed == 0 ? "none" : timed < record->threads ? "sampled" : "measured";
}

double gs_kernel_moving_seconds(const gs_kernel_record *record) {
  return record->moved_bytes ? (double)record->moved_bytes / gs_report.link_bytes_per_second : 0;
}
