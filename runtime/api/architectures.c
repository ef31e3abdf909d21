#include "runtime/api/architectures.h"

#include "analysis-db/carrier.h"
#include "runtime/api/images.h"
#include "support/array.h"

#include <stdlib.h>

gs_database *gs_architectures_add(gs_code *code, const char *given, const char *notes) {
  gs_database *databases = NULL, database;
  for (int device = 1; device < gs_devices.count; device++) {
    int architecture = gs_devices.at[device].architecture;
    gs_image_choice image;
    gs_message problem;
    if (architecture == gs_devices.at[0].architecture || gs_code_version_for(code, device) >= 0 ||
        gs_image_choose(&image, given, architecture, gs_devices.are_emulated) != CUDA_SUCCESS)
      continue;
    if (image.notes == notes || !gs_carrier_read(&database, image.notes, &problem)) {
      free(image.copy);
      continue;
    }
    arrput(code->versions, ((gs_code_version){architecture, image.copy}));
    arrput(databases, database);
  }
  return databases;
}

/// The summary without what merely tells versions apart, for the caller to release.
static json_t *effects_of(const gs_database *database, const gs_summary *summary) {
  json_t *json = json_deep_copy(
      json_array_get(json_object_get(database->json, "kernels"), summary - database->kernels));
  json_object_del(json, "fingerprint");
  json_object_del(json, "work");
  json_object_del(json_array_get(json_object_get(json, "inspectors"), 0), "fingerprint");
  return json;
}

bool gs_architectures_match(gs_kernel *kernel, const gs_database *own, const gs_database *others) {
  GS_EACH (database, others) {
    const gs_summary *summary = gs_database_find(database, kernel->summary->name);
    if (!summary)
      return false;
    json_t *expected = effects_of(own, kernel->summary), *found = effects_of(database, summary);
    bool is_same = json_equal(expected, found);
    json_decref(expected);
    json_decref(found);
    if (!is_same)
      return false;
    arrput(kernel->part.other_names, gs_summary_part_name(summary));
    GS_EACH (stage, kernel->inspector)
      arrput(stage->other_names,
             gs_summary_stage_name(summary, (int)(stage - kernel->inspector) + 1));
  }
  return true;
}

void gs_architectures_free(gs_code *code, gs_database *databases) {
  GS_EACH (version, code->versions)
    free(version->image);
  arrfree(code->versions);
  GS_EACH (database, databases)
    gs_database_free(database);
  arrfree(databases);
}
