#include "analysis-db/explain.h"

#include "support/array.h"

#include <string.h>

static bool is_bounded(const gs_shape *shape) {
  GS_EACH (piece, shape->pieces)
    for (int i = 0; i < shape->rank; i++)
      if (!piece->min[i].text || !piece->max[i].text)
        return false;
  return true;
}

static void explain_access(const gs_summary *summary, const gs_access *access, FILE *out) {
  const gs_sum *address = &access->address;
  const gs_shape *shape = &summary->shapes[address->shape];
  fprintf(out, "  line %d: %s %d bytes ", access->line, gs_access_kind_names[access->kind],
          access->size);
  const char *pointer = summary->pointers[access->pointer].name;
  if (!is_bounded(shape)) {
    fprintf(out, "anywhere in the allocation of %s\n", pointer);
    return;
  }
  fprintf(out, "at %s", pointer);
  for (int i = 0; i < shape->rank; i++)
    fprintf(out, " + %s*s%d", address->strides[i].text, i);
  if (strcmp(address->offset.text, "0") != 0)
    fprintf(out, " + (%s)", address->offset.text);
  fputc('\n', out);
}

static void explain_shape(const gs_shape *shape, FILE *out) {
  for (int p = 0; is_bounded(shape) && p < arrlen(shape->pieces); p++)
    for (int i = 0; i < shape->rank; i++) {
      const char *word = p ? "   or" : "where";
      fprintf(out, "    %s s%d from %s to %s\n", i ? "     " : word, i,
              shape->pieces[p].min[i].text, shape->pieces[p].max[i].text);
    }
}

void gs_summary_explain(const gs_summary *summary, FILE *out) {
  fprintf(out, "%s:%d: kernel %s: ", summary->file, summary->line, summary->name);
  if (summary->refusal) {
    fprintf(out, "runs whole: %s\n", summary->refusal);
    return;
  }
  fprintf(out, "splits where the parts write disjoint ranges (%d wrap-around checks at launch)\n",
          (int)arrlen(summary->checks));
  for (int shape = 0; shape < arrlen(summary->shapes); shape++) {
    bool used = false;
    GS_EACH (access, summary->accesses)
      if (access->address.shape == shape) {
        explain_access(summary, access, out);
        used = true;
      }
    if (used)
      explain_shape(&summary->shapes[shape], out);
  }
  GS_EACH (variable, summary->variables)
    fprintf(out, "  reads the module variable %s\n", variable->name);
  const char **names = summary->variable_names + GS_BUILTIN_COUNT + arrlen(summary->scalars);
  GS_EACH (value, summary->values)
    fprintf(out, "  %s is %s\n", *names++, value->text);
}
