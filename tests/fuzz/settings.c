// libFuzzer target: each line of the input is a variable of the environment.
#include "runtime/settings.h"

#include "runtime/emulator/options.h"
#include "support/array.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct outcome {
  bool accepted, emulator_accepted;
  gs_settings settings;
} outcome;

/// With `untidy`, each value is in upper case, and has blanks before it and a DOS line end after.
static outcome read_from(const uint8_t *data, size_t size, bool untidy) {
  char *text = strndup((const char *)data, size), *rest = text, **variables = NULL;
  for (char *value = NULL; (value = strsep(&rest, "\n"));) {
    const char *name = strsep(&value, "=");
    for (char *letter = value; untidy && letter && *letter; letter++)
      *letter = (char)toupper((unsigned char)*letter);
    if (value &&
        asprintf(arraddnptr(variables, 1), untidy ? "%s= \t%s \r" : "%s=%s", name, value) < 0)
      abort();
  }
  arrput(variables, NULL);
  // setenv would keep every value for good.
  char **before = environ;
  environ = variables;
  outcome result;
  gs_message error;
  result.accepted = gs_settings_read(&result.settings, &error);
  assert(result.accepted || strstr(error.text, "GRIDSPLIT_"));
  result.emulator_accepted = emu_options_read(&error);
  environ = before;
  GS_EACH (variable, variables)
    free(*variable);
  arrfree(variables);
  free(text);
  return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  outcome plain = read_from(data, size, false), untidy = read_from(data, size, true);
  assert(plain.accepted == untidy.accepted && plain.emulator_accepted == untidy.emulator_accepted);
  const gs_settings *a = &plain.settings, *b = &untidy.settings;
  if (plain.accepted) {
    assert(a->device_count <= GS_MAX_DEVICES &&
           (a->device_count > 0 || a->device_kind == GS_ALL_GPUS));
    assert(a->device_kind == b->device_kind && a->device_count == b->device_count &&
           a->split == b->split && a->memory_cap == b->memory_cap && a->peer_off == b->peer_off &&
           a->report_table == b->report_table);
  }
  return 0;
}
