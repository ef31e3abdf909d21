// A module's code for the devices whose architecture is not the primary's.
#pragma once

#include "runtime/api/modules.h"

/// Adds to `code` what `given` holds for them, and returns the database of each, as an stb_ds
/// array. A device with no code of its own tries the primary's, which has `notes`.
gs_database *gs_architectures_add(gs_code *code, const char *given, const char *notes);

/// Names the kernel's functions in that code. One plan serves all devices, so this is false unless
/// the kernel's summary describes each version of it.
bool gs_architectures_match(gs_kernel *kernel, const gs_database *own, const gs_database *others);

void gs_architectures_free(gs_code *code, gs_database *databases);
