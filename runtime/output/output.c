#include "runtime/output/output.h"

#include "runtime/output/json_report.h"
#include "runtime/output/table.h"
#include "runtime/output/trace.h"
#include "support/array.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool wants_table;
static FILE *json_file;
static pid_t owner;

bool gs_output_open(const gs_settings *settings, gs_message *error) {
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

static void warn_of_fallback(gs_kernel_list launched) {
  const gs_kernel_record *worst = NULL;
  GS_EACH (kernel, launched)
    if ((*kernel)->missed_launches > (worst ? worst->missed_launches : 0))
      worst = *kernel;
  if (worst)
    gs_warn("some work ran on one of %d devices (%s: %s); set GRIDSPLIT_REPORT=1 for the report",
            gs_report.device_count, gs_kernel_name(worst), worst->missed_reason.text);
}

void gs_output_write(void) {
  // A forked child shares the files, and did none of this work.
  if (getpid() != owner)
    return;
  gs_kernel_list launched = gs_report_launched_kernels();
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
