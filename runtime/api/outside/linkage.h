// What differs between the shared runtime and the one that is linked into the program.
#pragma once

#include <link.h>
#include <stdbool.h>

/// Ends the process, with a message, if the runtime is linked in a way that it cannot work in.
void gs_linkage_start(void);

/// The runtime's entry point for a Driver API call; or NULL.
void *gs_linkage_find(const char *name);

/// Whether the object holds nothing but the runtime.
bool gs_linkage_is_own(const struct dl_phdr_info *object);
