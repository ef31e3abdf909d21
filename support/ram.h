// How much of the machine's memory this process may use.
#pragma once

#include <stdint.h>

/// The RAM, or less in a container or a batch job.
uint64_t gs_usable_ram(void);

/// The lowest memory limit of the control groups that the file `membership` lists and of their
/// parents, with the groups mounted at `root`; UINT64_MAX if there is none.
uint64_t gs_control_group_limit(const char *membership, const char *root);
