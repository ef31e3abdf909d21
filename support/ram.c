#include "support/ram.h"

#include "support/array.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysinfo.h>

/// A container may see its own group at the top, so groups that are missing count for nothing.
static uint64_t lowest_upwards(const char *root, const char *tree, char *group, const char *name) {
  uint64_t lowest = UINT64_MAX;
  for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
    char path[2 * PATH_MAX], text[32];
    *end = '\0';
    snprintf(path, sizeof path, "%s%s%s/%s", root, tree, group, name);
    FILE *file = fopen(path, "re");
    if (!file)
      continue;
    // "max" stands for no limit, and reads as 0.
    uint64_t limit = fgets(text, sizeof text, file) ? strtoumax(text, NULL, 10) : 0;
    lowest = limit ? GS_MIN(lowest, limit) : lowest;
    fclose(file);
  }
  return lowest;
}

uint64_t gs_control_group_limit(const char *membership, const char *root) {
  uint64_t lowest = UINT64_MAX;
  FILE *file = fopen(membership, "re");
  if (!file)
    return lowest;
  for (char line[PATH_MAX], group[PATH_MAX]; fgets(line, sizeof line, file);) {
    uint64_t limit = UINT64_MAX;
    if (sscanf(line, "0::%[^\n]", group) == 1)
      limit = lowest_upwards(root, "", group, "memory.max");
    else if (sscanf(line, "%*[0-9]:memory:%[^\n]", group) == 1)
      limit = lowest_upwards(root, "/memory", group, "memory.limit_in_bytes");
    lowest = GS_MIN(lowest, limit);
  }
  fclose(file);
  return lowest;
}

uint64_t gs_usable_ram(void) {
  struct sysinfo machine = {0};
  sysinfo(&machine);
  uint64_t limit = gs_control_group_limit("/proc/self/cgroup", "/sys/fs/cgroup");
  return GS_MIN(limit, (uint64_t)machine.totalram * machine.mem_unit);
}
