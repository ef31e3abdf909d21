#include "runtime/api/schedule/control.h"

#include "runtime/api/schedule/rebinding.h"
#include "runtime/api/session.h"
#include "support/text.h"
#include "support/threads.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 4096, MICROSECONDS_TO_SETTLE = 50000 };
static const double seconds_between_polls = 1e-3;

/// The text, or else why there is none. A file that does not exist has neither.
typedef struct contents {
  char text[LARGEST_FILE + 1];
  const char *problem;
  bool exists;
  struct timespec saved_at;
} contents;

static contents last;
static uint64_t requests_at_last;

static void read_contents(contents *file, const char *path) {
  struct stat facts = {0};
  file->text[0] = 0;
  file->exists = stat(path, &facts) == 0;
  file->saved_at = facts.st_mtim;
  file->problem = !file->exists ? (errno == ENOENT ? NULL : strerrordesc_np(errno))
                  : !S_ISREG(facts.st_mode) || facts.st_size > LARGEST_FILE
                      ? "it is not a plain file of at most 4 KiB"
                      : NULL;
  if (!file->exists || file->problem)
    return;
  char *text = gs_read_file(path);
  if (!text)
    file->problem = strerrordesc_np(errno);
  else if (strlen(text) != (size_t)facts.st_size)
    file->problem = "it is not plain text";
  else
    memcpy(file->text, text, facts.st_size + 1);
  free(text);
}

static bool is_same(const contents *a, const contents *b) {
  return a->exists == b->exists && a->problem == b->problem && strcmp(a->text, b->text) == 0;
}

/// The same list counts when it is saved again after the program has given another.
static bool is_news(const contents *file) {
  return !is_same(file, &last) ||
         (requests_at_last != gs_rebinding_requests() &&
          memcmp(&file->saved_at, &last.saved_at, sizeof last.saved_at) != 0);
}

/// With no end of line, "0,1" may be the start of "0,1,2".
static bool is_still_being_written(const contents *file, const char *path) {
  if (!file->exists || strchr(file->text, '\n'))
    return false;
  contents again;
  usleep(MICROSECONDS_TO_SETTLE);
  read_contents(&again, path);
  return !is_same(file, &again);
}

static bool obey(contents *file, gs_message *error) {
  if (file->problem)
    return gs_fail(error, "%s", file->problem);
  if (!file->exists)
    return true;
  char *text = gs_trim(file->text + (gs_skip_byte_order_mark(file->text) - file->text));
  int numbers[GS_MAX_DEVICES], count = 0;
  if (strcasecmp(text, "all") != 0 && (count = gs_parse_device_list(text, numbers)) == 0)
    return gs_fail(error, "expected all, or distinct devices as in 0,1");
  return gs_rebind(numbers, count, error) == CUDA_SUCCESS;
}

static void check_file(const char *path) {
  static double polled_at;
  // On the emulator the program should decide when it acts, and not the host's timing.
  if (!gs_devices.are_emulated && gs_now() - polled_at < seconds_between_polls)
    return;
  polled_at = gs_now();
  contents file;
  gs_message error;
  read_contents(&file, path);
  if (!is_news(&file)) {
    last.saved_at = file.saved_at;
    return;
  }
  if (is_still_being_written(&file, path))
    return;
  last = file;
  if (!obey(&file, &error))
    gs_warn("GRIDSPLIT_CONTROL: ignoring '%s': %s", path, error.text);
  requests_at_last = gs_rebinding_requests();
}

void gs_control_poll(void) {
  if (gs_settings_in_use.control_path)
    check_file(gs_settings_in_use.control_path);
  gs_rebinding_catch_up();
}
