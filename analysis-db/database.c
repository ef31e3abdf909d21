#include "analysis-db/database.h"

#include "support/array.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static const char format_name[] = "gridsplit-analysis";

// Of the content, not the text, so that reformatting the file does no harm.
static json_t *checksum(const json_t *kernels) {
  char *canonical = json_dumps(kernels, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
  if (!canonical)
    return NULL;
  json_t *sum = json_sprintf("%016" PRIx64, XXH3_64bits(canonical, strlen(canonical)));
  free(canonical);
  return sum;
}

char *gs_database_write(json_t *kernels) {
  json_t *root = json_pack("{ss si so so}", "format", format_name, "version", GS_DATABASE_VERSION,
                           "checksum", checksum(kernels), "kernels", kernels);
  // ASCII, because the text travels in PTX comments.
  char *text = json_dumps(root, JSON_INDENT(1) | JSON_ENSURE_ASCII);
  json_decref(root);
  return text;
}

static bool check_envelope(json_t *root, gs_message *error) {
  const char *format = NULL;
  json_int_t version = 0;
  if (json_unpack(root, "{ss sI}", "format", &format, "version", &version) != 0 ||
      strcmp(format, format_name) != 0 || version < 1)
    return gs_fail(error, "the database is damaged, or not gridsplit's: it does not state its "
                          "format and version");
  if (version > GS_DATABASE_VERSION)
    return gs_fail(error,
                   "the database has version %lld, newer than the version %d that this gridsplit "
                   "reads: upgrade gridsplit or compile the kernels again",
                   version, GS_DATABASE_VERSION);
  json_t *kernels = json_object_get(root, "kernels");
  json_t *expected = checksum(kernels);
  bool intact = json_is_array(kernels) && json_equal(expected, json_object_get(root, "checksum"));
  json_decref(expected);
  return intact || gs_fail(error, "the database is damaged: its checksum does not match");
}

static bool read_kernels(gs_database *database, gs_message *error) {
  json_t *kernels = json_object_get(database->json, "kernels");
  for (size_t i = 0; i < json_array_size(kernels); i++) {
    gs_message cause;
    if (!gs_summary_read(arraddnptr(database->kernels, 1), json_array_get(kernels, i), &cause))
      return gs_fail(error, "the database is damaged: %s", cause.text);
  }
  return true;
}

bool gs_database_read(gs_database *database, const char *text, gs_message *error) {
  json_error_t cause;
  *database = (gs_database){0};
  if (strnlen(text, GS_MAX_DATABASE_BYTES + 1) > GS_MAX_DATABASE_BYTES)
    return gs_fail(error, "the database is larger than %d MiB: put fewer kernels in one module",
                   GS_MAX_DATABASE_BYTES >> 20);
  database->json = json_loads(gs_skip_byte_order_mark(text), JSON_REJECT_DUPLICATES, &cause);
  if (!database->json)
    return gs_fail(error, "the database is damaged: line %d: %s", cause.line, cause.text);
  if (check_envelope(database->json, error) && read_kernels(database, error))
    return true;
  gs_database_free(database);
  return false;
}

const gs_summary *gs_database_find(const gs_database *database, const char *kernel) {
  GS_EACH (summary, database->kernels)
    if (strcmp(summary->name, kernel) == 0)
      return summary;
  return NULL;
}

void gs_database_free(gs_database *database) {
  GS_EACH (summary, database->kernels)
    gs_summary_free(summary);
  arrfree(database->kernels);
  json_decref(database->json);
  database->json = NULL;
}
