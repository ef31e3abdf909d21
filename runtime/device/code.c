#include "runtime/device/code.h"

#include "support/array.h"

#include <stdlib.h>

int gs_function_max_threads(CUfunction handle) {
  int threads = 0;
  gs_driver.cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, handle);
  return threads;
}

ptrdiff_t gs_code_version_for(const gs_code *code, int device) {
  GS_EACH (version, code->versions)
    if (version->architecture == gs_devices.at[device].architecture)
      return version - code->versions;
  return -1;
}

CUresult gs_function_load(gs_function *function, int device) {
  if (function->handles[device])
    return CUDA_SUCCESS;
  GS_TRY(gs_device_use(device));
  gs_code *code = function->code;
  ptrdiff_t version = gs_code_version_for(code, device);
  if (version >= arrlen(function->other_names))
    return CUDA_ERROR_NOT_FOUND;
  CUmodule *module = &code->modules[device];
  if (!*module)
    GS_TRY(gs_driver.cuModuleLoadDataEx(
        module, version < 0 ? code->image : code->versions[version].image, 0, NULL, NULL));
  CUfunction handle = NULL;
  GS_TRY(gs_driver.cuModuleGetFunction(
      &handle, *module, version < 0 ? function->name : function->other_names[version]));
  GS_EACH (setting, function->settings)
    GS_TRY(gs_driver.cuFuncSetAttribute(handle, setting->attribute, setting->value));
  int threads = gs_function_max_threads(handle);
  function->max_threads = device == 0 ? threads : GS_MIN(function->max_threads, threads);
  function->handles[device] = handle;
  return CUDA_SUCCESS;
}

CUresult gs_function_set(gs_function *function, gs_function_setting setting) {
  for (ptrdiff_t i = arrlen(function->settings) - 1; i >= 0; i--)
    if (function->settings[i].attribute == setting.attribute)
      arrdel(function->settings, i);
  arrput(function->settings, setting);
  GS_EACH_DEVICE (device)
    if (function->handles[device]) {
      GS_TRY(gs_device_use(device));
      GS_TRY(gs_driver.cuFuncSetAttribute(function->handles[device], setting.attribute,
                                          setting.value));
    }
  return CUDA_SUCCESS;
}

bool gs_function_has(const gs_function *function, gs_function_setting setting) {
  GS_EACH (held, function->settings)
    if (held->attribute == setting.attribute)
      return held->value == setting.value;
  return false;
}

void gs_function_free(gs_function *function) {
  free(function->name);
  GS_EACH (name, function->other_names)
    free(*name);
  arrfree(function->other_names);
  arrfree(function->settings);
}

bool gs_function_has_parameters(CUfunction handle, const gs_field *parameters) {
  size_t offset = 0, size = 0, count = arrlenu(parameters);
  for (size_t i = 0; i < count; i++)
    if (gs_driver.cuFuncGetParamInfo(handle, i, &offset, &size) != CUDA_SUCCESS ||
        offset != (size_t)parameters[i].offset || size != (size_t)parameters[i].size)
      return false;
  return gs_driver.cuFuncGetParamInfo(handle, count, &offset, &size) != CUDA_SUCCESS;
}

CUresult gs_code_variable(const gs_code *code, int device, const gs_module_variable *field,
                          CUdeviceptr *address) {
  size_t size = 0;
  CUdeviceptr found = 0;
  GS_TRY(gs_device_use(device));
  GS_TRY(gs_driver.cuModuleGetGlobal(&found, &size, code->modules[device], field->name));
  *address = size == (size_t)field->size ? found : 0;
  return *address ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

void gs_code_unload(gs_code *code, int first) {
  for (int device = first; device < gs_devices.open_count; device++) {
    if (code->modules[device] && gs_device_use(device) == CUDA_SUCCESS)
      gs_driver.cuModuleUnload(code->modules[device]);
    code->modules[device] = NULL;
  }
}
