#include "analysis-db/carrier.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t gs_carrier_seal(const char *text) {
  uint64_t hash = 0;
  for (text = gs_skip_byte_order_mark(text); *text; text += strspn(text, "\r\n")) {
    size_t length = strcspn(text, "\r\n");
    size_t code = length;
    while (code > 0 && strchr(" \t", text[code - 1]))
      code--;
    if (code > 0 && !gs_starts_with(text, GS_CARRIED_PREFIX))
      hash = XXH3_64bits_withSeed(text, code, hash);
    text += length;
  }
  return hash;
}

bool gs_carrier_read(gs_database *database, const char *text, gs_message *error) {
  *database = (gs_database){0};
  char *json = gs_lines_after(gs_skip_byte_order_mark(text), GS_DATABASE_PREFIX);
  if (!json)
    return true;
  char *seal = gs_lines_after(text, GS_SEAL_PREFIX);
  bool ok = gs_database_read(database, json, error);
  if (ok && seal && strtoull(seal, NULL, 16) != gs_carrier_seal(text)) {
    gs_database_free(database);
    ok = gs_fail(error, "the database is stale: the code was changed after it was analysed");
  }
  free(seal);
  free(json);
  return ok;
}
