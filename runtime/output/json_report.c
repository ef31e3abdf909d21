#include "runtime/output/json_report.h"

#include "runtime/output/advice.h"
#include "runtime/output/figures.h"
#include "runtime/output/json_text.h"
#include "support/array.h"

#include <errno.h>
#include <string.h>

static json_t *numbers_of(uint64_t devices) {
  json_t *list = json_array();
  for (; devices; devices &= devices - 1)
    json_array_append_new(list, json_integer(__builtin_ctzll(devices)));
  return list;
}

static json_t *line_in(const gs_kernel_record *kernel, int line) {
  return kernel->file ? json_integer(line) : NULL;
}

static json_t *split_of(const gs_kernel_record *kernel) {
  const int *cut = kernel->split.cut;
  return kernel->split_launches ? json_pack("{s[iii] so}", "cut", cut[0], cut[1], cut[2], "devices",
                                            numbers_of(kernel->split.devices))
                                : NULL;
}

static json_t *verdicts_of(const gs_kernel_record *kernel) {
  const gs_verdicts *verdicts = &kernel->verdicts;
  return json_pack("{sI sI sI so? so?}", "same", verdicts->same, "different", verdicts->different,
                   "skipped", gs_kernel_skipped(kernel), "skip_reason",
                   gs_json_text(gs_kernel_skip_reason(kernel)), "first_difference",
                   gs_json_text(verdicts->first_difference));
}

static json_t *kernel_of(const gs_kernel_record *kernel) {
  return json_pack(
      "{so so so? so? sI sI sI so? so? so so? ss sI sI sf so*}", "name", gs_json_text(kernel->name),
      "source_name", gs_json_text(gs_kernel_name(kernel)), "file", gs_json_text(kernel->file),
      "line", line_in(kernel, kernel->line), "launches", kernel->launches, "split_launches",
      kernel->split_launches, "streamed_launches", kernel->streamed_launches, "reason",
      gs_json_text(gs_kernel_reason(kernel)), "split", split_of(kernel), "devices",
      numbers_of(kernel->devices), "device_seconds",
      kernel->timing.threads > 0 ? json_real(gs_kernel_seconds(kernel)) : NULL, "timing",
      gs_kernel_timing(kernel), "timed_launches", kernel->timing.launches, "moved_bytes",
      kernel->moved_bytes, "estimated_moving_seconds", gs_kernel_moving_seconds(kernel), "verify",
      gs_report.is_verified ? verdicts_of(kernel) : NULL);
}

static json_t *advice_of(gs_advice advice) {
  const gs_kernel_record *kernel = advice.kernel;
  if (!kernel)
    return NULL;
  return json_pack("{so so? so? ss sf so so}", "kernel", gs_json_text(gs_kernel_name(kernel)),
                   "file", gs_json_text(kernel->file), "line", line_in(kernel, advice.line), "loss",
                   advice.runs_whole ? "running whole" : "moving data", "estimated_lost_seconds",
                   advice.lost_seconds, "reason", gs_json_text(advice.reason.text), "remedy",
                   gs_json_text(advice.remedy));
}

void gs_write_json_report(FILE *file, gs_kernel_list kernels) {
  json_t *devices = json_array(), *list = json_array();
  for (int i = 0; i < gs_report.device_count; i++) {
    const gs_device_record *device = &gs_report.devices[i];
    json_array_append_new(devices, json_pack("{so sI sI sI}", "name", gs_json_text(device->name),
                                             "launches", device->launches, "blocks", device->blocks,
                                             "peak_bytes", device->peak_bytes));
  }
  GS_EACH (kernel, kernels)
    json_array_append_new(list, kernel_of(*kernel));
  json_t *root =
      json_pack("{si sI sI s{sI sI sI sI sI sI} sI so so so?}", "version", 1, "launches",
                gs_report.launches, "split_launches", gs_report.split_launches, "bytes",
                "host_to_device", gs_report.host_to_device, "device_to_host",
                gs_report.device_to_host, "device_to_device", gs_report.device_to_device,
                "through_host", gs_report.through_host, "spilled", gs_report.spilled, "restored",
                gs_report.restored, "host_peak_bytes", gs_report.host_peak_bytes, "devices",
                devices, "kernels", list, "change_first", advice_of(gs_advise(kernels)));
  bool written = json_dumpf(root, file, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0 &&
                 fputc('\n', file) != EOF;
  if (fclose(file) != 0 || !written)
    gs_warn("GRIDSPLIT_REPORT: cannot write the report: %s", strerror(errno));
  json_decref(root);
}
