// The functions that a loaded object takes from others, and the places where it keeps their
// addresses.
#pragma once

#include <link.h>
#include <stdbool.h>

/// Returns another function to use under that name, or NULL to leave the import alone.
typedef void *gs_import_choice(const char *name);

/// False if some import could not be changed.
bool gs_imports_replace(const struct dl_phdr_info *object, gs_import_choice *choose);

/// Whether the object was linked against a library whose name starts with `prefix`.
bool gs_object_needs(const struct dl_phdr_info *object, const char *prefix);

bool gs_object_is_runtime(const struct dl_phdr_info *object);
