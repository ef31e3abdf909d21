// The Driver API as a table, loaded from libcuda or from the emulator.
#pragma once

#include "runtime/emulator/extension.h"

#include <cuda.h>
#include <stddef.h>

/// CUDA 13 compiles for nothing older.
enum { GS_OLDEST_ARCHITECTURE = 75 };

/// Returns from the calling function unless `call` succeeds.
#define GS_TRY(call)                                                                               \
  do {                                                                                             \
    CUresult result_ = (call);                                                                     \
    if (result_ != CUDA_SUCCESS)                                                                   \
      return result_;                                                                              \
  } while (0)

// cuda.h's macros turn each name into its current version, here and wherever the table is used.
typedef struct gs_driver_table {
#define GS_DRIVER_CALL(name) __typeof__(&name) name;
#include "runtime/device/driver_calls.def"
#undef GS_DRIVER_CALL
  __typeof__(&gridsplit_emulator_expect) expect; ///< NULL unless the emulator checks footprints.
  bool skips_work;                               ///< The emulator is only timing the host.
} gs_driver_table;

/// A call that the driver lacks returns CUDA_ERROR_NOT_SUPPORTED.
extern gs_driver_table gs_driver;

bool gs_driver_load(bool emulated, gs_message *error);
CUresult gs_driver_init(void);

/// Any function of the loaded driver, or NULL.
void *gs_driver_find(const char *name);

/// These work with no driver too. NULL for a number that is no error of CUDA's.
const char *gs_error_name(CUresult error);
const char *gs_error_text(CUresult error);

/// A function of NVIDIA's runtime library, which this loads; or NULL.
void *gs_cudart_find(const char *name);
