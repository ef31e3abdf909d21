#include "runtime/emulator/module.h"

#include "runtime/emulator/census.h"
#include "runtime/emulator/imports.h"
#include "runtime/emulator/memory.h"
#include "runtime/emulator/scheduler.h"
#include "support/array.h"
#include "support/text.h"

#include <dlfcn.h>
#include <resolv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static emu_module **modules;

/// A file of its own for each load, so that each device gets its own variables.
static bool open_library(emu_module *module, const char *encoded) {
  size_t capacity = strlen(encoded);
  unsigned char *bytes = GS_NEW(unsigned char, capacity);
  int size = b64_pton(encoded, bytes, capacity);
  module->file = memfd_create("gridsplit-kernels", MFD_CLOEXEC);
  bool written = size > 0 && module->file >= 0 && write(module->file, bytes, size) == size;
  free(bytes);
  char path[64];
  snprintf(path, sizeof path, "/proc/self/fd/%d", module->file);
  module->library = written ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
  module->image = module->library ? dlsym(module->library, GS_IMAGE_SYMBOL) : NULL;
  return module->image && module->image->version == GS_IMAGE_VERSION;
}

static emu_function bind_imports(emu_module *module, const gs_image_kernel *code) {
  emu_function function = {
      .module = module, .code = code, .max_dynamic_shared = EMU_DEFAULT_SHARED_BYTES};
  for (uint64_t i = 0; i < code->import_count; i++) {
    const emu_import *import = emu_import_find(code->imports[i].name);
    *code->imports[i].slot = import->function;
    function.cooperates |= import->waits;
  }
  return function;
}

static CUdeviceptr device_address(const gs_image_variable *variable) {
  return (CUdeviceptr)variable->address | (variable->kind == GS_IMAGE_MANAGED ? 0 : EMU_TAG);
}

static void free_module(emu_module *module) {
  if (module->library)
    dlclose(module->library);
  if (module->file >= 0)
    close(module->file);
  arrfree(module->functions);
  free(module);
}

/// PTX that is too new fails to compile. An image without a target stands for a fat binary, in
/// which the driver finds nothing that fits.
static CUresult check_architecture(const emu_module *module, const char *image) {
  uint64_t own = emu_options.architectures[module->context->device];
  char *target = gs_lines_after(image, ".target sm_");
  CUresult refusal = target ? CUDA_ERROR_INVALID_PTX : CUDA_ERROR_NO_BINARY_FOR_GPU;
  uint64_t needed = target ? strtoull(target, NULL, 10) : module->image->architecture;
  free(target);
  return needed <= own ? CUDA_SUCCESS : refusal;
}

CUresult cuModuleLoadDataEx(CUmodule *handle, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  EMU_ENTER_CONTEXT_OR(OUT_OF_MEMORY);
  EMU_REQUIRE(handle && image && (count == 0 || (options && values)), INVALID_VALUE);
  char *encoded = gs_lines_after(image, GS_IMAGE_PREFIX);
  if (!encoded) {
    gs_warn("this module has no code for the emulator; compile it with gridsplit-cc --emulator");
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
  }
  emu_module *module = GS_NEW(emu_module, 1);
  module->context = context;
  bool opened = open_library(module, encoded);
  free(encoded);
  if (!opened)
    gs_warn("this module's code for the emulator is damaged, or from another version of gridsplit");
  CUresult result = opened ? check_architecture(module, image) : CUDA_ERROR_INVALID_IMAGE;
  if (result != CUDA_SUCCESS) {
    free_module(module);
    return result;
  }
  for (uint64_t i = 0; i < module->image->kernel_count; i++)
    arrput(module->functions, bind_imports(module, &module->image->kernels[i]));
  for (uint64_t i = 0; i < module->image->variable_count; i++) {
    const gs_image_variable *variable = &module->image->variables[i];
    if (variable->size > 0)
      emu_region_add((emu_region){
          device_address(variable), device_address(variable) + variable->size,
          variable->kind == GS_IMAGE_MANAGED ? EMU_MANAGED : EMU_VARIABLE, context->device, 0});
  }
  emu_alive.modules++;
  arrput(modules, module);
  *handle = module;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *handle, const void *image) {
  return cuModuleLoadDataEx(handle, image, 0, NULL, NULL);
}

CUresult cuModuleLoad(CUmodule *handle, const char *path) {
  EMU_REQUIRE(path, INVALID_VALUE);
  char *image = gs_read_file(path);
  CUresult result = image ? cuModuleLoadData(handle, image) : CUDA_ERROR_FILE_NOT_FOUND;
  free(image);
  return result;
}

static void unload(ptrdiff_t index) {
  emu_module *module = modules[index];
  for (uint64_t i = 0; i < module->image->variable_count; i++)
    if (module->image->variables[i].size > 0)
      emu_region_remove(device_address(&module->image->variables[i]));
  emu_alive.modules--;
  arrdel(modules, index);
  free_module(module);
}

void emu_modules_reset(const emu_context *context) {
  for (ptrdiff_t i = arrlen(modules) - 1; i >= 0; i--)
    if (modules[i]->context == context)
      unload(i);
}

static ptrdiff_t index_of(const emu_module *module) {
  ptrdiff_t index = arrlen(modules) - 1;
  while (index >= 0 && modules[index] != module)
    index--;
  return index;
}

static CUresult check_context(const emu_module *module) {
  const emu_context *context = emu_current();
  EMU_TRY(emu_context_state(context));
  return module->context == context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

static CUresult check_module(const emu_module *module) {
  return index_of(module) >= 0 ? check_context(module) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuModuleUnload(CUmodule module) {
  EMU_ENTER_CONTEXT();
  emu_drain_context(context);
  EMU_TRY(check_module(module));
  unload(index_of(module));
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *handle, CUmodule module, const char *name) {
  EMU_ENTER_OR(OUT_OF_MEMORY);
  EMU_TRY(check_module(module));
  EMU_REQUIRE(handle && name, INVALID_VALUE);
  GS_EACH (function, module->functions)
    if (strcmp(function->code->name, name) == 0) {
      *handle = function;
      return CUDA_SUCCESS;
    }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name) {
  EMU_ENTER();
  EMU_TRY(check_module(module));
  EMU_REQUIRE(name && (address || size), INVALID_VALUE);
  for (uint64_t i = 0; i < module->image->variable_count; i++) {
    const gs_image_variable *variable = &module->image->variables[i];
    if (variable->kind == GS_IMAGE_SHARED || strcmp(variable->name, name) != 0)
      continue;
    if (address)
      *address = device_address(variable);
    if (size)
      *size = variable->size;
    return CUDA_SUCCESS;
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult emu_function_check(const emu_function *function) {
  GS_EACH (module, modules)
    if ((uintptr_t)function - (uintptr_t)(*module)->functions <
        arrlenu((*module)->functions) * sizeof *function)
      return check_context(*module);
  return CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
  EMU_ENTER();
  EMU_TRY(emu_function_check(function));
  EMU_REQUIRE(value && attribute < CU_FUNC_ATTRIBUTE_MAX, INVALID_VALUE);
  *value = 0;
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
    *value = EMU_MAX_THREADS;
  if (attribute == CU_FUNC_ATTRIBUTE_PTX_VERSION || attribute == CU_FUNC_ATTRIBUTE_BINARY_VERSION)
    *value = (int)function->module->image->architecture;
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
    *value = function->max_dynamic_shared;
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  EMU_ENTER();
  EMU_TRY(emu_function_check(function));
  if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
    return CUDA_SUCCESS;
  EMU_REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= 0 &&
                  value <= GS_IMAGE_SHARED_BYTES,
              INVALID_VALUE);
  function->max_dynamic_shared = value;
  return CUDA_SUCCESS;
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache preference) {
  EMU_ENTER();
  EMU_REQUIRE(preference <= CU_FUNC_CACHE_PREFER_EQUAL, INVALID_VALUE);
  return emu_function_check(function);
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size) {
  EMU_ENTER();
  EMU_TRY(emu_function_check(function));
  EMU_REQUIRE(offset && index < function->code->parameter_count, INVALID_VALUE);
  *offset = function->code->parameters[index].offset;
  if (size)
    *size = function->code->parameters[index].size;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction function) {
  EMU_ENTER();
  EMU_TRY(name ? emu_function_check(function) : CUDA_ERROR_INVALID_VALUE);
  *name = function->code->name;
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, CUfunction function,
                                                              int threads, size_t shared_bytes,
                                                              unsigned flags) {
  EMU_ENTER();
  EMU_TRY(emu_function_check(function));
  EMU_REQUIRE(blocks && threads > 0 && flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE,
              INVALID_VALUE);
  *blocks = GS_MIN(emu_attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / threads,
                   (int)(GS_IMAGE_SHARED_BYTES / GS_MAX(shared_bytes, 1)));
  *blocks = GS_MIN(*blocks, emu_attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR));
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t shared_bytes) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads,
                                                              shared_bytes, 0);
}
