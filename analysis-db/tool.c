// gridsplit-db: explains a database, or seals the PTX that carries one.
#include "analysis-db/carrier.h"
#include "analysis-db/explain.h"
#include "support/array.h"
#include "support/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool explain(const char *text, gs_message *error) {
  gs_database database;
  const char *start = gs_skip_byte_order_mark(text);
  bool is_json = start[strspn(start, " \t\r\n")] == '{';
  if (!(is_json ? gs_database_read : gs_carrier_read)(&database, text, error))
    return false;
  if (!database.json)
    return gs_fail(error, "it holds no database");
  GS_EACH (summary, database.kernels) {
    printf("%s:%d: kernel %s: ", summary->file, summary->line, summary->source_name);
    gs_summary_explain(summary, stdout);
  }
  gs_database_free(&database);
  return true;
}

static bool seal(const char *path, const char *text, gs_message *error) {
  if (!gs_starts_with(text, ".version ") && !strstr(text, "\n.version "))
    return gs_fail(error, "it is not PTX");
  if (strstr(text, "\n" GS_SEAL_PREFIX))
    return gs_fail(error, "it is sealed already");
  FILE *file = fopen(path, "ae");
  if (file)
    fprintf(file, "\n" GS_SEAL_PREFIX "%016" PRIx64 "\n", gs_carrier_seal(text));
  return (file && fclose(file) == 0) || gs_fail(error, "%s", strerror(errno));
}

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "--version") == 0)
    return puts("gridsplit-db " GRIDSPLIT_VERSION) < 0;
  bool explaining = argc == 3 && strcmp(argv[1], "explain") == 0;
  if (!explaining && (argc != 3 || strcmp(argv[1], "seal") != 0)) {
    bool was_asked = argc == 2 && strcmp(argv[1], "--help") == 0;
    fputs("usage: gridsplit-db explain FILE.json|FILE.ptx\n"
          "       gridsplit-db seal FILE.ptx\n",
          was_asked ? stdout : stderr);
    return was_asked ? 0 : 2;
  }
  gs_message error;
  char *text = gs_read_file(argv[2]);
  bool ok = false;
  if (!text)
    gs_fail(&error, "%s", strerror(errno));
  else
    ok = explaining ? explain(text, &error) : seal(argv[2], text, &error);
  if (!ok)
    gs_warn("%s: %s", argv[2], error.text);
  free(text);
  return !ok;
}
