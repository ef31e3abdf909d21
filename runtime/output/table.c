#include "runtime/output/table.h"

#include "runtime/output/advice.h"
#include "runtime/output/figures.h"
#include "support/array.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/// Such as "0-3,6".
static gs_message list_of(uint64_t devices) {
  gs_message list = {""};
  for (char *end = list.text; devices;) {
    int first = __builtin_ctzll(devices);
    uint64_t rest = devices & (devices + ((uint64_t)1 << first));
    int last = 63 - __builtin_clzll(devices ^ rest);
    end += sprintf(end, "%s%d", end == list.text ? "" : ",", first);
    end += last > first ? sprintf(end, "-%d", last) : 0;
    devices = rest;
  }
  return list;
}

static gs_message place_of(const gs_kernel_record *kernel, int line) {
  gs_message place = {""};
  if (kernel->file)
    gs_fail(&place, " at %.490s:%d", kernel->file, line);
  return place;
}

/// A long name loses its template arguments.
static gs_message short_name_of(const gs_kernel_record *kernel) {
  enum { LONGEST_WHOLE = 120 };
  const char *name = gs_kernel_name(kernel);
  bool is_long = strlen(name) > LONGEST_WHOLE;
  gs_message shown = {""};
  for (int depth = 0, length = 0; *name && length < (int)sizeof shown.text - 1; name++) {
    depth -= depth > 0 && *name == '>';
    if (depth == 0 || !is_long)
      shown.text[length++] = *name;
    depth += *name == '<';
  }
  return shown;
}

static void print_kernel(const gs_kernel_record *kernel) {
  char time[32] = "-", cut[48] = "whole";
  const int *along = kernel->split.cut;
  if (kernel->timing.threads > 0)
    snprintf(time, sizeof time, "%s%.3f", kernel->timing.threads < kernel->threads ? "~" : "",
             1e3 * gs_kernel_seconds(kernel));
  if (kernel->split_launches)
    snprintf(cut, sizeof cut, "%dx%dx%d", along[0], along[1], along[2]);
  gs_warn_more("%9" PRIu64 " %9" PRIu64 " %11s %13" PRIu64 "  %-7s %-8s %s%s", kernel->launches,
               kernel->split_launches, time, kernel->moved_bytes, cut,
               list_of(kernel->split_launches ? kernel->split.devices : kernel->devices).text,
               short_name_of(kernel).text, place_of(kernel, kernel->line).text);
  if (gs_kernel_reason(kernel))
    gs_warn_more("%9s ran whole: %s", "", gs_kernel_reason(kernel));
}

static void print_devices(void) {
  gs_warn_more("%-36s %10s %10s  %s", "device", "launches", "blocks", "peak bytes");
  for (int i = 0; i < gs_report.device_count; i++) {
    const gs_device_record *device = &gs_report.devices[i];
    gs_warn_more("%-36s %10" PRIu64 " %10" PRIu64 "  %" PRIu64, device->name, device->launches,
                 device->blocks, device->peak_bytes);
  }
  gs_warn_more("bytes: %" PRIu64 " host to device, %" PRIu64 " device to host, %" PRIu64
               " between devices (%" PRIu64 " of them through the host)",
               gs_report.host_to_device, gs_report.device_to_host, gs_report.device_to_device,
               gs_report.through_host);
  if (gs_report.host_peak_bytes)
    gs_warn_more("memory was short: %" PRIu64 " bytes spilled, %" PRIu64
                 " restored, at most %" PRIu64 " on the host",
                 gs_report.spilled, gs_report.restored, gs_report.host_peak_bytes);
}

static void print_advice(gs_advice advice) {
  if (!advice.kernel) {
    gs_warn_more("change first: nothing; no kernel loses much by running whole or moving data");
    return;
  }
  gs_warn_more("change first: %s%s loses an estimated %.4g ms by %s",
               short_name_of(advice.kernel).text, place_of(advice.kernel, advice.line).text,
               1e3 * advice.lost_seconds, advice.runs_whole ? "running whole" : "moving data");
  gs_warn_more("  because: %s", advice.reason.text);
  gs_warn_more("  remedy: %s", advice.remedy);
}

void gs_print_report(gs_kernel_list kernels) {
  gs_warn("%" PRIu64 " of %" PRIu64 " launches were split", gs_report.split_launches,
          gs_report.launches);
  gs_warn_more("%9s %9s %11s %13s  %-7s %-8s %s", "launches", "split", "device ms", "bytes moved",
               "cut", "devices", "kernel");
  GS_EACH (kernel, kernels)
    print_kernel(*kernel);
  gs_warn_more("device ms is summed over devices; ~ marks an estimate from sampled launches");
  print_devices();
  print_advice(gs_advise(kernels));
}

void gs_print_verdicts(gs_kernel_list kernels) {
  uint64_t same = 0, different = 0;
  GS_EACH (kernel, kernels) {
    same += (*kernel)->verdicts.same;
    different += (*kernel)->verdicts.different;
  }
  gs_warn("verify: of %" PRIu64 " launches, %" PRIu64 " were the same split and whole, %" PRIu64
          " differed and %" PRIu64 " were skipped",
          gs_report.launches, same, different, gs_report.launches - same - different);
  GS_EACH (entry, kernels) {
    const gs_kernel_record *kernel = *entry;
    if (kernel->verdicts.different)
      gs_warn_more("%" PRIu64 " differed: %s, first in %s", kernel->verdicts.different,
                   gs_kernel_name(kernel), kernel->verdicts.first_difference);
    if (gs_kernel_skipped(kernel))
      gs_warn_more("%" PRIu64 " skipped: %s: %s", gs_kernel_skipped(kernel), gs_kernel_name(kernel),
                   gs_kernel_skip_reason(kernel));
  }
}
