#include "runtime/api/modules.h"

#include "analysis-db/carrier.h"
#include "runtime/api/architectures.h"
#include "runtime/api/batch/backlog.h"
#include "runtime/api/images.h"
#include "runtime/api/observe.h"
#include "runtime/api/session.h"
#include "runtime/api/streams.h"
#include "runtime/device/helpers.h"
#include "runtime/plan/cost.h"
#include "support/array.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

static const char no_summary[] = "its code has no summary; compile it with gridsplit-cc";

typedef struct gs_module {
  gs_code code;
  gs_database database;
  gs_database *other_databases; ///< Of the code for other architectures.
  struct {
    const char *key;
    gs_variable *value;
  } *variables;
  gs_message problem; ///< Why there is no database.
} gs_module;

static struct {
  CUmodule key;
  gs_module *value;
} *modules;

static struct {
  CUfunction key;
  gs_kernel *value;
} *kernels;

static void add_module(CUmodule handle, const char *given, const gs_image_choice *image,
                       const char *origin) {
  gs_module *module = GS_NEW(gs_module, 1);
  module->code.image = image->copy;
  module->code.modules[0] = handle;
  gs_fail(&module->problem, no_summary);
  if (!gs_carrier_read(&module->database, image->notes, &module->problem))
    gs_warn("%s: %s; its kernels run on one device", origin, module->problem.text);
  module->other_databases = gs_architectures_add(&module->code, given, image->notes);
  hmput(modules, handle, module);
}

static CUresult load(CUmodule *handle, const char *given, const char *origin, unsigned option_count,
                     CUjit_option *options, void **values) {
  gs_image_choice image;
  GS_TRY(given ? gs_image_choose(&image, given, gs_devices_architecture(), gs_devices.are_emulated)
               : CUDA_ERROR_INVALID_VALUE);
  CUresult result = gs_driver.cuModuleLoadDataEx(handle, image.code, option_count, options, values);
  if (result != CUDA_SUCCESS || !image.notes || gs_mode.kind == GS_DIRECT) {
    gs_observe_names(image.notes);
    free(image.copy);
    return result;
  }
  add_module(*handle, given, &image, origin);
  // Loading may wait for the device, as it has just done. Without them, batches are only slower.
  if (gs_devices.count > 1)
    gs_helpers_load();
  return CUDA_SUCCESS;
}

CUresult gs_api_module_load(CUmodule *handle, const void *image, unsigned option_count,
                            CUjit_option *options, void **values) {
  return load(handle, image, "a module", option_count, options, values);
}

CUresult gs_api_module_load_file(CUmodule *handle, const char *path) {
  if (!path)
    return CUDA_ERROR_INVALID_VALUE;
  char *image = gs_read_file(path);
  CUresult result = image ? load(handle, image, path, 0, NULL, NULL) : CUDA_ERROR_FILE_NOT_FOUND;
  free(image);
  return result;
}

static void forget_kernel(CUfunction function) {
  gs_kernel *kernel = hmget(kernels, function);
  if (!kernel)
    return;
  gs_function_free(&kernel->part);
  GS_EACH (stage, kernel->inspector)
    gs_function_free(stage);
  arrfree(kernel->inspector);
  gs_answers_free(&kernel->answers);
  gs_recall_free(&kernel->recall);
  gs_sample_free(&kernel->pace.sample);
  arrfree(kernel->variables);
  arrfree(kernel->accepted);
  free(kernel);
  (void)hmdel(kernels, function);
}

static void forget_kernels_of(const gs_module *module) {
  for (ptrdiff_t i = hmlen(kernels) - 1; i >= 0; i--)
    if (kernels[i].value->module == module)
      forget_kernel(kernels[i].key);
}

static void forget_module(CUmodule handle) {
  gs_module *module = hmget(modules, handle);
  gs_backlog_forget_kernels();
  // With no module this forgets every kernel that has no summary, which loses only their names.
  forget_kernels_of(module);
  if (!module)
    return;
  for (ptrdiff_t i = 0; i < shlen(module->variables); i++)
    gs_variable_free(module->variables[i].value);
  shfree(module->variables);
  gs_code_unload(&module->code, 1);
  free(module->code.image);
  gs_architectures_free(&module->code, module->other_databases);
  gs_database_free(&module->database);
  free(module);
  (void)hmdel(modules, handle);
}

CUresult gs_api_module_unload(CUmodule handle) {
  if (gs_is_tracking())
    GS_TRY(gs_api_synchronize(NULL));
  GS_TRY(gs_driver.cuModuleUnload(handle));
  forget_module(handle);
  return CUDA_SUCCESS;
}

void gs_modules_close(void) {
  while (hmlen(modules) > 0)
    forget_module(modules[0].key);
  forget_kernels_of(NULL);
  hmfree(modules);
  hmfree(kernels);
}

static gs_variable *variable_of(gs_module *module, const gs_module_variable *field) {
  gs_variable *variable = shget(module->variables, field->name);
  if (!variable) {
    variable = GS_NEW(gs_variable, 1);
    variable->field = field;
    shput(module->variables, field->name, variable);
  }
  return variable;
}

/// The summary must be the one that was made with this very code.
static bool attach_summary(gs_kernel *kernel, CUfunction function, const gs_summary *summary) {
  if (!summary || !gs_function_has_parameters(function, summary->parameters))
    return false;
  if (!summary->refusal) {
    kernel->part =
        (gs_function){.code = &kernel->module->code, .name = gs_summary_part_name(summary)};
    if (gs_function_load(&kernel->part, 0) != CUDA_SUCCESS)
      return false;
  }
  for (int stage = 1; stage <= summary->stage_count; stage++)
    arrput(kernel->inspector, ((gs_function){.code = kernel->part.code,
                                             .name = gs_summary_stage_name(summary, stage)}));
  gs_fail(&kernel->no_answer, "the pointers that it follows change too often to be inspected");
  GS_EACH (field, summary->variables)
    arrput(kernel->variables, variable_of(kernel->module, field));
  kernel->summary = summary;
  kernel->polls = gs_summary_polls(summary);
  kernel->seconds_a_part = GS_USUAL_SECONDS_A_PART;
  gs_report_name(kernel->record, summary);
  kernel->max_threads = gs_function_max_threads(function);
  return true;
}

CUresult gs_api_function(CUfunction *function, CUmodule handle, const char *name) {
  GS_TRY(gs_driver.cuModuleGetFunction(function, handle, name));
  if (hmget(kernels, *function))
    return CUDA_SUCCESS;
  gs_kernel *kernel = GS_NEW(gs_kernel, 1);
  gs_module *module = kernel->module = hmget(modules, handle);
  kernel->record = gs_report_kernel(name);
  hmput(kernels, *function, kernel);
  if (!module || !module->database.json) {
    gs_fail(&kernel->obstacle, "%s", module ? module->problem.text : no_summary);
  } else if (!attach_summary(kernel, *function, gs_database_find(&module->database, name))) {
    gs_fail(&kernel->obstacle, "the database is stale: it does not describe this kernel's code");
    gs_warn("%s: %s; it runs on one device", name, kernel->obstacle.text);
  } else if (!kernel->summary->refusal &&
             !gs_architectures_match(kernel, &module->database, module->other_databases)) {
    gs_fail(&kernel->obstacle, "its accesses differ between the devices' architectures");
  }
  return CUDA_SUCCESS;
}

CUresult gs_api_function_set(CUfunction function, CUfunction_attribute attribute, int value) {
  GS_TRY(gs_driver.cuFuncSetAttribute(function, attribute, value));
  gs_kernel *kernel = gs_kernel_of(function);
  gs_function_setting setting = {attribute, value};
  if (!kernel->summary || kernel->summary->refusal || gs_function_has(&kernel->part, setting))
    return CUDA_SUCCESS;
  GS_CLEAR(kernel->accepted);
  gs_backlog_forget_kernels();
  if (attribute >= CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET)
    gs_fail(&kernel->obstacle, "its blocks form clusters");
  else if (gs_function_set(&kernel->part, setting) != CUDA_SUCCESS)
    gs_fail(&kernel->obstacle, "another device rejects its attributes");
  return CUDA_SUCCESS;
}

gs_kernel *gs_kernel_of(CUfunction function) {
  static gs_kernel stranger;
  gs_kernel *kernel = hmget(kernels, function);
  if (!kernel && !stranger.record) {
    stranger.record = gs_report_kernel("(unnamed)");
    gs_fail(&stranger.obstacle, no_summary);
  }
  return kernel ? kernel : &stranger;
}
