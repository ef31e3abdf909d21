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

/// Each table ends with an empty entry.
extern const emu_import emu_arithmetic[], emu_warp_operations[], emu_device_library[];

#define EMU_REGISTER(name, function) {"llvm.nvvm.read.ptx.sreg." name, function, false}
