#include "runtime/report.h"

#include "support/array.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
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

void gs_report_name(gs_kernel_record *record, const char *source_name) {
  if (!record->source_name)
    record->source_name = strdup(source_name);
}

static const char *readable_name(const gs_kernel_record *kernel) {
  return kernel->source_name ? kernel->source_name : kernel->name;
}

void gs_report_launch(int device, const uint32_t grid[3]) {
  gs_report.devices[device].launches++;
  gs_report.devices[device].blocks += (uint64_t)grid[0] * grid[1] * grid[2];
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

static const char *reason_of(const gs_kernel_record *kernel) {
  return kernel->split_launches < kernel->launches ? kernel->reason.text : NULL;
}

// A reason can quote a path in any encoding, or be cut inside a character.
static json_t *printable(const char *text) {
  json_t *string = json_string(text);
  if (string || !text)
    return string;
  gs_message ascii;
  gs_fail(&ascii, "%s", text);
  for (char *letter = ascii.text; *letter; letter++)
    *letter = (char)(*letter & 0x80 ? '?' : *letter);
  return json_string(ascii.text);
}

static void write_json(const gs_kernel_record *total) {
  json_t *devices = json_array(), *list = json_array();
  for (int i = 0; i < gs_report.device_count; i++) {
    const gs_device_record *device = &gs_report.devices[i];
    json_array_append_new(devices, json_pack("{so sI sI sI}", "name", printable(device->name),
                                             "launches", device->launches, "blocks", device->blocks,
                                             "peak_bytes", device->peak_bytes));
  }
  for (ptrdiff_t i = 0; i < shlen(kernels); i++) {
    const gs_kernel_record *kernel = kernels[i].value;
    if (kernel->launches)
      json_array_append_new(
          list, json_pack("{so so sI sI sI so?}", "name", printable(kernel->name), "source_name",
                          printable(readable_name(kernel)), "launches", kernel->launches,
                          "split_launches", kernel->split_launches, "streamed_launches",
                          kernel->streamed_launches, "reason", printable(reason_of(kernel))));
  }
  json_t *root = json_pack("{si sI sI s{sI sI sI sI sI sI} sI so so}", "version", 1, "launches",
                           total->launches, "split_launches", total->split_launches, "bytes",
                           "host_to_device", gs_report.host_to_device, "device_to_host",
                           gs_report.device_to_host, "device_to_device", gs_report.device_to_device,
                           "through_host", gs_report.through_host, "spilled", gs_report.spilled,
                           "restored", gs_report.restored, "host_peak_bytes",
                           gs_report.host_peak_bytes, "devices", devices, "kernels", list);
  bool written = json_dumpf(root, json_file, JSON_INDENT(2)) == 0 && fputc('\n', json_file) != EOF;
  if (fclose(json_file) != 0 || !written)
    gs_warn("GRIDSPLIT_REPORT: cannot write the report: %s", strerror(errno));
  json_file = NULL;
  json_decref(root);
}

static void write_table(const gs_kernel_record *total) {
  gs_warn("%" PRIu64 " of %" PRIu64 " launches were split", total->split_launches, total->launches);
  fprintf(stderr, "  %-36s %10s %10s  %s\n", "kernel", "launches", "split", "why not");
  for (ptrdiff_t i = 0; i < shlen(kernels); i++) {
    const gs_kernel_record *kernel = kernels[i].value;
    if (kernel->launches)
      fprintf(stderr, "  %-36s %10" PRIu64 " %10" PRIu64 "  %s\n", readable_name(kernel),
              kernel->launches, kernel->split_launches,
              reason_of(kernel) ? reason_of(kernel) : "-");
  }
  fprintf(stderr, "  %-36s %10s %10s  %s\n", "device", "launches", "blocks", "peak bytes");
  for (int i = 0; i < gs_report.device_count; i++) {
    const gs_device_record *device = &gs_report.devices[i];
    fprintf(stderr, "  %-36s %10" PRIu64 " %10" PRIu64 "  %" PRIu64 "\n", device->name,
            device->launches, device->blocks, device->peak_bytes);
  }
  fprintf(stderr,
          "  bytes: %" PRIu64 " host to device, %" PRIu64 " device to host, %" PRIu64
          " between devices (%" PRIu64 " of them through the host)\n",
          gs_report.host_to_device, gs_report.device_to_host, gs_report.device_to_device,
          gs_report.through_host);
  if (gs_report.host_peak_bytes)
    fprintf(stderr,
            "  memory was short: %" PRIu64 " bytes spilled, %" PRIu64 " restored, at most %" PRIu64
            " on the host\n",
            gs_report.spilled, gs_report.restored, gs_report.host_peak_bytes);
}

static void warn_of_fallback(void) {
  const gs_kernel_record *worst = NULL;
  for (ptrdiff_t i = 0; i < shlen(kernels); i++)
    if (kernels[i].value->missed_launches > (worst ? worst->missed_launches : 0))
      worst = kernels[i].value;
  if (worst)
    gs_warn("some work ran on one of %d devices (%s: %s); set GRIDSPLIT_REPORT=1 for the report",
            gs_report.device_count, readable_name(worst), worst->reason.text);
}

void gs_report_write(void) {
  // A forked child shares the file, and did none of this work.
  if (getpid() != owner)
    return;
  gs_kernel_record total = {0};
  for (ptrdiff_t i = 0; i < shlen(kernels); i++) {
    total.launches += kernels[i].value->launches;
    total.split_launches += kernels[i].value->split_launches;
  }
  if (json_file)
    write_json(&total);
  if (wants_table)
    write_table(&total);
  else
    warn_of_fallback();
}
