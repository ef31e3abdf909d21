// One module's code on several devices, loaded on each when it is first needed.
#pragma once

#include "runtime/device/devices.h"

typedef struct gs_code_version {
  int architecture;
  void *image;
} gs_code_version;

typedef struct gs_code {
  void *image;
  gs_code_version *versions; ///< For devices that are unlike the primary.
  CUmodule modules[GS_MAX_DEVICES];
} gs_code;

typedef struct gs_function_setting {
  CUfunction_attribute attribute;
  int value;
} gs_function_setting;

typedef struct gs_function {
  gs_code *code;
  char *name;         ///< Owned,
  char **other_names; ///< as is its name in each of the code's versions.
  gs_function_setting *settings;
  CUfunction handles[GS_MAX_DEVICES];
  int max_threads; ///< The least of the loaded copies' limits.
} gs_function;

/// -1 if the device takes the primary's image.
ptrdiff_t gs_code_version_for(const gs_code *code, int device);

CUresult gs_function_load(gs_function *function, int device);
/// Reaches the copies that are loaded later too.
CUresult gs_function_set(gs_function *function, gs_function_setting setting);
bool gs_function_has(const gs_function *function, gs_function_setting setting);
void gs_function_free(gs_function *function);

/// Of a function on the primary. 0 on failure.
int gs_function_max_threads(CUfunction handle);
bool gs_function_has_parameters(CUfunction handle, const gs_field *parameters);

/// The module must be loaded on the device.
CUresult gs_code_variable(const gs_code *code, int device, const gs_module_variable *field,
                          CUdeviceptr *address);

/// Unloads the copies from device `first` on. The primary's may be the program's own.
void gs_code_unload(gs_code *code, int first);
