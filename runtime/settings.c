#include "runtime/settings.h"

#include "support/array.h"
#include "support/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_SMS = 4096, LARGEST_ORDINAL = 1023, LARGEST_SHARE = 1000 };

static const uint64_t largest_cap = (uint64_t)16 << 40;

static bool parse_int(const char *text, int least, int most, int *value) {
  uint64_t number = 0;
  bool ok = text && gs_parse_number(text, least, most, &number);
  *value = (int)number;
  return ok;
}

int gs_parse_device_list(char *text, int numbers[GS_MAX_DEVICES]) {
  int count = 0;
  for (char *item = NULL; (item = strsep(&text, ",")); count++) {
    if (count == GS_MAX_DEVICES || !parse_int(item, 0, LARGEST_ORDINAL, &numbers[count]))
      return 0;
    for (int i = 0; i < count; i++)
      if (numbers[i] == numbers[count])
        return 0;
  }
  return count;
}

/// Terms such as 8x16 or 48, joined by +. A lone number could be meant as a count.
static bool parse_slices(gs_settings *settings, char *text) {
  if (!strpbrk(text, "x+"))
    return false;
  for (char *term = NULL; (term = strsep(&text, "+"));) {
    int count = 1, size = 0, room = GS_MAX_DEVICES - settings->device_count;
    if ((strchr(term, 'x') && !parse_int(strsep(&term, "x"), 1, GS_MAX_DEVICES, &count)) ||
        count > room || !parse_int(term, 1, MOST_SMS, &size))
      return false;
    for (; count > 0; count--)
      settings->slice_sizes[settings->device_count++] = size;
  }
  return true;
}

static bool parse_devices(gs_settings *settings, char *text) {
  char *kind = gs_trim(strsep(&text, ":"));
  if (!text) {
    settings->device_kind = strcmp(kind, "all") == 0 ? GS_ALL_GPUS : GS_LISTED_GPUS;
    return settings->device_kind == GS_ALL_GPUS ||
           (settings->device_count = gs_parse_device_list(kind, settings->ordinals)) > 0;
  }
  if (strcmp(kind, "emu") == 0) {
    settings->device_kind = GS_EMULATED;
    return parse_int(text, 1, GS_MAX_DEVICES, &settings->device_count);
  }
  settings->device_kind = GS_SLICES;
  return strcmp(kind, "slices") == 0 && parse_slices(settings, text);
}

/// The last one holds for the rest.
static bool parse_shares(gs_settings *settings, char *text) {
  if (strcmp(text, "auto") == 0)
    return true;
  int share = 0;
  for (int i = 0; i < GS_MAX_DEVICES; i++) {
    if (text && !parse_int(strsep(&text, ":"), 1, LARGEST_SHARE, &share))
      return false;
    settings->shares[i] = share;
  }
  return !text;
}

static bool parse_split(gs_settings *settings, char *text) {
  static const char *const modes[] = {"auto", "always", "never"};
  for (settings->split = GS_SPLIT_AUTO; settings->split <= GS_SPLIT_NEVER; settings->split++)
    if (strcmp(text, modes[settings->split]) == 0)
      return true;
  return false;
}

static bool parse_switch(const char *text, bool *is_off) {
  *is_off = strcmp(text, "off") == 0;
  return *is_off || strcmp(text, "auto") == 0;
}

static bool parse_peer(gs_settings *settings, char *text) {
  return parse_switch(text, &settings->peer_off);
}

static bool parse_batch(gs_settings *settings, char *text) {
  return parse_switch(text, &settings->batch_off);
}

static bool parse_halo(gs_settings *settings, char *text) {
  return strcmp(text, "auto") == 0 || parse_int(text, 1, GS_DEEPEST_HALO, &settings->halo_depth);
}

static bool parse_memory(gs_settings *settings, char *text) {
  return gs_parse_size(text, 1 << 20, largest_cap, &settings->memory_cap);
}

static bool parse_spill(gs_settings *settings, char *text) {
  return gs_parse_size(text, 0, largest_cap, &settings->spill_cap);
}

/// Without the blanks round it; NULL if nothing is left. One that is cut short stays too long to
/// open.
static const char *path_in(const char *name, char storage[PATH_MAX + 1]) {
  const char *value = getenv(name);
  snprintf(storage, PATH_MAX + 1, "%s", value ? value : "");
  const char *path = gs_trim(storage);
  return *path ? path : NULL;
}

/// Whoever writes one of these does not mean a file of that name.
static bool is_yes_or_no(const char *text) {
  static const char *const words[] = {"1", "on", "off", "true", "false", "yes", "no"};
  for (size_t i = 0; i < GS_COUNT(words); i++)
    if (strcmp(text, words[i]) == 0)
      return true;
  return false;
}

/// It is opened again and again, and the program may change its folder.
static bool parse_control(gs_settings *settings, char *text) {
  static char storage[PATH_MAX + 1], absolute[2 * sizeof storage];
  char folder[PATH_MAX];
  const char *path = settings->control_path = path_in("GRIDSPLIT_CONTROL", storage);
  if (path && *path != '/' && getcwd(folder, sizeof folder)) {
    snprintf(absolute, sizeof absolute, "%s/%s", folder, path);
    settings->control_path = absolute;
  }
  return !is_yes_or_no(text);
}

static bool parse_report(gs_settings *settings, char *text) {
  static char storage[PATH_MAX + 1];
  int flag = 0;
  bool is_flag = parse_int(text, 0, 1, &flag);
  settings->report_table = is_flag && flag;
  settings->report_path = is_flag ? NULL : path_in("GRIDSPLIT_REPORT", storage);
  return is_flag || !is_yes_or_no(text);
}

static bool parse_trace(gs_settings *settings, char *text) {
  static char storage[PATH_MAX + 1];
  settings->trace_path = strcmp(text, "0") == 0 ? NULL : path_in("GRIDSPLIT_TRACE", storage);
  // A graph has no place for the events that time its commands.
  settings->batch_off |= settings->trace_path != NULL;
  return !is_yes_or_no(text);
}

/// Each launch must be split, and be run at its call, to be checked.
static bool parse_verify(gs_settings *settings, char *text) {
  int flag = 0;
  bool ok = parse_int(text, 0, 1, &flag);
  settings->batch_off |= settings->verify = flag;
  if (flag && settings->split == GS_SPLIT_AUTO)
    settings->split = GS_SPLIT_ALWAYS;
  return ok;
}

/// In the order in which they are read.
static const struct variable {
  const char *name;
  bool (*parse)(gs_settings *, char *);
  const char *expected;
} variables[] = {
    {"GRIDSPLIT_DEVICES", parse_devices,
     "all, distinct GPUs as in 0,2,3, slices:8x16, slices:16+48 or emu:4, with at most 64 devices"},
    {"GRIDSPLIT_SHARES", parse_shares, "auto, or numbers from 1 to 1000 as in 1:3"},
    {"GRIDSPLIT_SPLIT", parse_split, "auto, always or never"},
    {"GRIDSPLIT_PEER", parse_peer, "auto or off"},
    {"GRIDSPLIT_MEMORY", parse_memory, "a size from 1M to 16T, such as 12G"},
    {"GRIDSPLIT_SPILL", parse_spill, "a size from 0 to 16T, such as 64G"},
    {"GRIDSPLIT_BATCH", parse_batch, "auto or off"},
    {"GRIDSPLIT_CONTROL", parse_control, "a path"},
    {"GRIDSPLIT_REPORT", parse_report, "0, 1 or a path"},
    {"GRIDSPLIT_TRACE", parse_trace, "a path"},
    {"GRIDSPLIT_VERIFY", parse_verify, "0 or 1"},
    {"GRIDSPLIT_HALO", parse_halo, "auto, or a number from 1 to 16"},
};

static bool read_variable(gs_settings *settings, struct variable variable, gs_message *error) {
  const char *value = getenv(variable.name);
  char *copy = strdup(value ? value : "");
  if (!copy)
    return gs_fail(error, "out of memory");
  for (char *letter = copy; *letter; letter++)
    *letter = (char)tolower((unsigned char)*letter);
  char *text = gs_trim(copy);
  bool ok = !*text || variable.parse(settings, text);
  free(copy);
  return ok || gs_fail(error, "%s='%.100s' is not valid: expected %s", variable.name, value,
                       variable.expected);
}

/// `entry` is NAME=VALUE.
static bool is_known(const char *entry) {
  // The emulator's, the compiler's, and those that name an installation.
  static const char *const others[] = {"GRIDSPLIT_EMULATOR=", "GRIDSPLIT_CC",    "GRIDSPLIT_CUDA",
                                       "GRIDSPLIT_DIR=",      "GRIDSPLIT_HOME=", "GRIDSPLIT_ROOT=",
                                       "GRIDSPLIT_VERSION="};
  for (size_t i = 0; i < GS_COUNT(variables); i++)
    if (gs_starts_with(entry, variables[i].name) && entry[strlen(variables[i].name)] == '=')
      return true;
  return gs_starts_with_any(entry, others, GS_COUNT(others));
}

bool gs_settings_read(gs_settings *settings, gs_message *error) {
  *settings = (gs_settings){.memory_cap = GS_NO_CAP, .spill_cap = GS_NO_CAP};
  for (char **entry = environ; entry && *entry; entry++)
    if (gs_starts_with(*entry, "GRIDSPLIT_") && !is_known(*entry))
      gs_warn("ignoring %.*s: there is no such setting", (int)strcspn(*entry, "="), *entry);
  for (size_t i = 0; i < GS_COUNT(variables); i++)
    if (!read_variable(settings, variables[i], error))
      return false;
  return true;
}
