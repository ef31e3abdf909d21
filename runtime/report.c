#include "runtime/report.h"

#include "support/array.h"
#include "support/volume.h"

#include <string.h>

gs_counters gs_report;

static struct {
  char *key;
  gs_kernel_record *value;
} *kernels;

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

gs_kernel_list gs_report_launched_kernels(void) {
  gs_kernel_list launched = NULL;
  for (ptrdiff_t i = 0; i < shlen(kernels); i++)
    if (kernels[i].value->launches)
      arrput(launched, kernels[i].value);
  return launched;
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
