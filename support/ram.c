#include "support/ram.h"

#include "support/array.h"
#include "support/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>

/// A container may see its own group at the top, so groups that are missing count for nothing.
static uint64_t lowest_upwards(const char *root, const char *tree, char *group, const char *name) {
  uint64_t lowest = UINT64_MAX;
  for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
    char path[2 * PATH_MAX];
    *end = '\0';
    snprintf(path, sizeof path, "%s%s%s/%s", root, tree, group, name);
    char *text = gs_read_file(path);
    uint64_t limit = 0;
    // "max" stands for no limit.
    if (text && gs_parse_number(text, 1, UINT64_MAX, &limit))
      lowest = GS_MIN(lowest, limit);
    free(text);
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
