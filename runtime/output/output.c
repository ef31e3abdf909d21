#include "runtime/output/output.h"

#include "runtime/output/json_report.h"
#include "runtime/output/table.h"
#include "runtime/output/trace.h"
#include "support/array.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool wants_table;
static FILE *json_file;
static pid_t owner;

/// False if it is a plain file that is being written already.
static bool claim(int file) {
  struct stat facts;
  if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode))
    return true;
  if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return false;
  (void)!ftruncate(file, 0);
  return true;
}

/// The processes of a job share their settings. The later ones add their number to the path.
static int create(const char *setting, const char *path, gs_message *error) {
  char own[PATH_MAX + 16];
  int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (file >= 0 && !claim(file)) {
    close(file);
    snprintf(own, sizeof own, "%s.%d", path, owner);
    gs_warn("%s: '%s' is in use, so this process writes '%s'", setting, path, own);
    return create(setting, own, error);
  }
  if (file < 0)
    gs_fail(error, "%s: cannot write '%s': %s", setting, path, strerror(errno));
  return file;
}

bool gs_output_open(const gs_settings *settings, gs_message *error) {
  owner = getpid();
  wants_table = settings->report_table;
  int file = -1;
  if (settings->report_path) {
    if ((file = create("GRIDSPLIT_REPORT", settings->report_path, error)) < 0)
      return false;
    json_file = fdopen(file, "w");
  }
  if (settings->trace_path) {
    if ((file = create("GRIDSPLIT_TRACE", settings->trace_path, error)) < 0)
      return false;
    gs_trace_open(file);
  }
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
