// Modules: the CPU code that travels in PTX comments, loaded once for each context that asks.
#pragma once

#include "runtime/emulator/context.h"
#include "runtime/emulator/image.h"

typedef struct CUfunc_st {
  struct CUmod_st *module;
  const gs_image_kernel *code;
  bool cooperates; ///< Its threads wait for each other.
  int max_dynamic_shared;
} emu_function;

typedef struct CUmod_st {
  emu_context *context;
  int file;
  void *library;
  const gs_image *image;
  emu_function *functions;
} emu_module;

/// It must be of the current context.
CUresult emu_function_check(const emu_function *function);
void emu_modules_reset(const emu_context *context);
