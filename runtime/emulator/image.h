// What a module's CPU code offers the emulator. gridsplit-emulate builds these structures.
#pragma once

#include <stdint.h>

#define GS_IMAGE_SYMBOL "gridsplit_image"
#define GS_IMAGE_PREFIX "// gridsplit-emulator: "
/// void *(uint64_t address, uint64_t size, uint64_t rights): where the CPU finds those bytes.
#define GS_IMPORT_ACCESS "gridsplit.access"

/// void (void): lets the block's other threads take a turn.
#define GS_IMPORT_YIELD "gridsplit.yield"

enum { GS_IMAGE_GLOBAL, GS_IMAGE_SHARED, GS_IMAGE_MANAGED };

enum {
  GS_IMAGE_VERSION = 2,
  GS_IMAGE_READ = 1,
  GS_IMAGE_WRITE = 2,
  GS_IMAGE_SHARED_BYTES = 227 * 1024, ///< Of dynamic shared memory.
};

/// A function that the code calls through `slot`, which the emulator fills if it knows the name.
typedef struct gs_image_import {
  const char *name;
  void **slot;
} gs_image_import;

typedef struct gs_image_parameter {
  uint64_t offset;
  uint64_t size;
} gs_image_parameter;

typedef struct gs_image_kernel {
  const char *name;
  void (*run_thread)(const void *packed_arguments);
  uint64_t parameter_count;
  const gs_image_parameter *parameters;
  uint64_t import_count;
  const gs_image_import *imports;
} gs_image_kernel;

typedef struct gs_image_variable {
  const char *name;
  void *address;
  uint64_t size;
  uint64_t kind;
} gs_image_variable;

typedef struct gs_image {
  uint64_t version;
  uint64_t architecture; ///< Such as 75.
  uint64_t kernel_count;
  const gs_image_kernel *kernels;
  uint64_t variable_count;
  const gs_image_variable *variables;
  uint64_t *instructions; ///< The code adds those that it runs.
} gs_image;
