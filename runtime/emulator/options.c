#include "runtime/emulator/options.h"

#include "support/array.h"
#include "support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const uint64_t default_memory = (uint64_t)16 << 30, most_memory = (uint64_t)128 << 30;

static const uint64_t default_granule = 2 << 20;

emu_settings emu_options;

static bool parse_flag(const char *value, bool *flag) {
  uint64_t number = 0;
  bool ok = gs_parse_number(value, 0, 1, &number);
  *flag = number;
  return ok;
}

static bool parse_peer(const char *value) {
  static const char *const names[] = {
      [EMU_PEER_NONE] = "0",      [EMU_PEER_WORKS] = "1",
      [EMU_PEER_PAIRS] = "pairs", [EMU_PEER_CORRUPT] = "corrupt",
      [EMU_PEER_LOSSY] = "lossy", [EMU_PEER_BAD_LOADS] = "bad-loads"};
  for (emu_options.peer = 0; emu_options.peer < GS_COUNT(names); emu_options.peer++)
    if (strcasecmp(value, names[emu_options.peer]) == 0)
      return true;
  return false;
}

static bool parse_factor(char *text, double *factor) {
  char *end = NULL;
  *factor = strtod(text, &end);
  return !*gs_trim(end) && *factor >= 1e-6 && *factor <= 1e6;
}

static bool parse_speed(char *text, int device) {
  return parse_factor(text, &emu_options.speeds[device]);
}

static bool parse_architecture(char *text, int device) {
  uint64_t number = 0;
  bool ok = gs_parse_number(text, 10, 999, &number);
  emu_options.architectures[device] = (int)number;
  return ok;
}

/// The last one holds for the other devices too.
static bool parse_for_each_device(char *list, bool (*parse)(char *text, int device)) {
  char *item = strsep(&list, ":");
  for (int device = 0; device < EMU_DEVICES; device++) {
    item = device > 0 && list ? strsep(&list, ":") : item;
    if (!parse(item, device))
      return false;
  }
  return !list;
}

static bool parse_busy(char *list) {
  for (uint64_t device = 0; list; emu_options.busy |= (uint64_t)1 << device)
    if (!gs_parse_number(strsep(&list, ":"), 0, EMU_DEVICES - 1, &device))
      return false;
  return true;
}

static bool parse_work(const char *value) {
  emu_options.counts_work = strcasecmp(value, "counted") == 0;
  return emu_options.counts_work || strcasecmp(value, "threads") == 0;
}

static bool parse_option(char *text) {
  const char *name = gs_trim(strsep(&text, "="));
  if (!text)
    return !*name;
  char *value = gs_trim(text);
  if (strcasecmp(name, "seed") == 0)
    return gs_parse_number(value, 0, UINT64_MAX, &emu_options.seed);
  if (strcasecmp(name, "memory") == 0)
    return gs_parse_size(value, 1, most_memory, &emu_options.memory);
  if (strcasecmp(name, "granule") == 0)
    return gs_parse_size(value, 4096, default_granule, &emu_options.granule) &&
           __builtin_popcountll(emu_options.granule) == 1;
  if (strcasecmp(name, "peer") == 0)
    return parse_peer(value);
  if (strcasecmp(name, "speeds") == 0)
    return parse_for_each_device(value, parse_speed);
  if (strcasecmp(name, "arch") == 0)
    return parse_for_each_device(value, parse_architecture);
  if (strcasecmp(name, "busy") == 0)
    return parse_busy(value);
  if (strcasecmp(name, "work") == 0)
    return parse_work(value);
  if (strcasecmp(name, "link") == 0)
    return parse_factor(value, &emu_options.link_gigabytes);
  if (strcasecmp(name, "fail") == 0)
    return gs_parse_number(value, 1, UINT64_MAX, &emu_options.failing_call);
  if (strcasecmp(name, "leaks") == 0)
    return parse_flag(value, &emu_options.prints_leaks);
  if (strcasecmp(name, "clock") == 0)
    return parse_flag(value, &emu_options.prints_clock);
  if (strcasecmp(name, "check") == 0)
    return parse_flag(value, &emu_options.check);
  if (strcasecmp(name, "record") == 0)
    return parse_flag(value, &emu_options.record);
  return strcasecmp(name, "execute") == 0 && parse_flag(value, &emu_options.execute);
}

bool emu_options_read(gs_message *error) {
  emu_options = (emu_settings){.memory = default_memory,
                               .granule = default_granule,
                               .peer = EMU_PEER_WORKS,
                               .link_gigabytes = 20,
                               .execute = true};
  parse_for_each_device((char[]){"1"}, parse_speed);
  parse_for_each_device((char[]){"90"}, parse_architecture);
  const char *variable = getenv("GRIDSPLIT_EMULATOR");
  char *copy = strdup(variable ? variable : "");
  bool ok = true;
  for (char *rest = copy, *option = NULL; ok && (option = strsep(&rest, ","));)
    ok = parse_option(option);
  free(copy);
  return ok ||
         gs_fail(error,
                 "GRIDSPLIT_EMULATOR='%.100s' is not valid: expected a list such as "
                 "seed=3,memory=48M,granule=4K,peer=0,speeds=1:3,link=20,clock=1,check=1,record=1,"
                 "execute=0,arch=90:80,busy=2,work=counted,fail=100,leaks=1 (peer is 0, 1, pairs, "
                 "corrupt, lossy or bad-loads; "
                 "memory is at most 128G)",
                 variable);
}
