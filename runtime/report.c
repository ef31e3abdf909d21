#include "runtime/report.h"

#include "runtime/output/json_report.h"
#include "runtime/output/table.h"
#include "runtime/output/trace.h"
#include "support/array.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

gs_counters gs_report;

static struct {
  char *key;
  gs_kernel_record *value;
} *kernels;
static bool wants_table;
static FILE *json_file;
static pid_t owner;

bool gs_report_open(const gs_settings *settings, gs_message *error) {
  owner = getpid();
  wants_table = settings->report_table;
  if (settings->report_path && !(json_file = fopen(settings->report_path, "we")))
    return gs_fail(error, "GRIDSPLIT_REPORT: cannot write '%s': %s", settings->report_path,
                   strerror(errno));
  if (settings->trace_path && !gs_trace_open(settings->trace_path, error))
    return false;
  gs_report.is_observed = wants_table || json_file || gs_is_tracing;
  gs_report.is_verified = settings->verify;
  return true;
}

gs_kernel_record *gs_report_kernel(const char *name) {
  if (!kernels)
    sh_new_strdup(kernels);
  gs_kernel_record *record = shget(kernels, name);
  if (!record) {
    record = GS_NEW(gs_kernel_record, 1);
    shput(kernels, name, record);
    record->name = shgets(kernels, name).key;
  }
  return record;
}

void gs_report_name(gs_kernel_record *record, const gs_summary *summary) {
  if (record->source_name)
    return;
  record->source_name = strdup(summary->source_name);
  record->file = strdup(summary->file);
  record->line = summary->line;
  record->advice = summary->advice ? strdup(summary->advice) : NULL;
}

void gs_report_launch(int device, const uint32_t grid[3]) {
  gs_report.devices[device].launches++;
  gs_report.devices[device].blocks += gs_volume(grid);
}

void gs_report_traffic_since(gs_traffic *traffic) {
  traffic->through_host = gs_report.through_host - traffic->through_host;
  traffic->device_to_device = gs_report.device_to_device - traffic->device_to_device;
  for (int i = 0; i < gs_report.device_count; i++) {
    traffic->launches[i] = gs_report.devices[i].launches - traffic->launches[i];
    traffic->blocks[i] = gs_report.devices[i].blocks - traffic->blocks[i];
  }
}

void gs_report_add_traffic(const gs_traffic *traffic) {
  gs_report.through_host += traffic->through_host;
  gs_report.device_to_device += traffic->device_to_device;
  for (int i = 0; i < gs_report.device_count; i++) {
    gs_report.devices[i].launches += traffic->launches[i];
    gs_report.devices[i].blocks += traffic->blocks[i];
  }
}

void gs_report_memory(int device, int64_t change) {
  gs_device_record *record = &gs_report.devices[device];
  record->bytes += change;
  if (record->bytes > record->peak_bytes)
    record->peak_bytes = record->bytes;
}

void gs_report_count(gs_kernel_record *record, bool was_split, const gs_launch_facts *facts) {
  gs_report.launches++;
  gs_report.split_launches += was_split;
  record->launches++;
  record->split_launches += was_split;
  if (!gs_report.is_observed)
    return;
  record->threads += facts->threads;
  record->whole_threads += was_split ? 0 : facts->threads;
  record->moved_bytes += facts->moved_bytes;
  record->devices |= facts->devices;
  if (was_split && facts->threads >= record->split.threads)
    record->split = *facts;
}

void gs_report_sample(gs_kernel_record *record, gs_part_time sample) {
  gs_timing *timing = &record->timing;
  timing->seconds += sample.seconds;
  timing->threads += sample.threads;
  timing->weighted_seconds += sample.weight * sample.seconds;
  timing->weighted_threads += sample.weight * sample.threads;
}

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

static void warn_of_fallback(gs_kernel_list launched) {
  const gs_kernel_record *worst = NULL;
  GS_EACH (kernel, launched)
    if ((*kernel)->missed_launches > (worst ? worst->missed_launches : 0))
      worst = *kernel;
  if (worst)
    gs_warn("some work ran on one of %d devices (%s: %s); set GRIDSPLIT_REPORT=1 for the report",
            gs_report.device_count, gs_kernel_name(worst), worst->reason.text);
}

void gs_report_write(void) {
  // A forked child shares the files, and did none of this work.
  if (getpid() != owner)
    return;
  gs_kernel_list launched = NULL;
  for (ptrdiff_t i = 0; i < shlen(kernels); i++)
    if (kernels[i].value->launches)
      arrput(launched, kernels[i].value);
  if (gs_is_tracing)
    gs_trace_close();
  if (json_file)
    gs_write_json_report(json_file, launched);
  json_file = NULL;
  if (wants_table)
    gs_print_report(launched);
  if (gs_report.is_verified)
    gs_print_verdicts(launched);
  else if (!wants_table)
    warn_of_fallback(launched);
  arrfree(launched);
}
