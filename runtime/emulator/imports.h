// What kernels call in place of the instructions that only a GPU has.
#pragma once

#include <stdbool.h>

typedef struct emu_import {
  const char *name;
  void *function;
  bool waits; ///< For other threads of the block.
} emu_import;

/// For a name that the emulator does not know, a function that says so and faults.
const emu_import *emu_import_find(const char *name);

/// The arithmetic ones. Ends with an empty entry.
extern const emu_import emu_arithmetic[];
