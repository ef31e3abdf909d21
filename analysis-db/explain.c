#include "analysis-db/explain.h"

#include "support/array.h"

#include <string.h>

static bool is_free(const gs_shape *shape) {
  GS_EACH (piece, shape->pieces)
    if (arrlen(piece->constraints) == 0)
      return true;
  return false;
}

static bool is_anywhere(const gs_summary *summary, const gs_sum *address) {
  GS_EACH (term, address->terms)
    if (strcmp(term->stride.text, "0") != 0 && is_free(&summary->shapes[term->shape]))
      return true;
  return false;
}

static void print_factor(const char *text, FILE *out) {
  fprintf(out, strpbrk(text, " -") ? "(%s)" : "%s", text);
}

static void explain_access(const gs_summary *summary, const gs_access *access, FILE *out) {
  const char *pointer = gs_access_pointer_name(summary, access);
  fprintf(out, "  line %d: %s %d bytes ", access->line, gs_access_kind_names[access->kind],
          access->size);
  if (is_anywhere(summary, &access->address)) {
    fprintf(out, "anywhere in the allocation of %s%s\n", pointer,
            access->stage ? ", unless an inspector narrows it" : "");
    return;
  }
  fprintf(out, "at %s", pointer);
  GS_EACH (term, access->address.terms)
    if (strcmp(term->stride.text, "0") != 0) {
      fputs(" + ", out);
      print_factor(term->stride.text, out);
      fputc('*', out);
      print_factor(summary->shapes[term->shape].value.text, out);
    }
  if (strcmp(access->address.offset.text, "0") != 0) {
    fputs(" + ", out);
    print_factor(access->address.offset.text, out);
  }
  fputs(access->exact ? "\n" : ", at most\n", out);
}

static void explain_shape(const gs_shape *shape, FILE *out) {
  if (is_free(shape))
    return;
  GS_EACH (piece, shape->pieces) {
    fputs(piece == shape->pieces ? "    where" : "       or", out);
    GS_EACH (constraint, piece->constraints)
      fprintf(out, "%s %s", constraint == piece->constraints ? "" : ",", constraint->text);
    fputc('\n', out);
  }
}

static bool have_same_shapes(const gs_sum *a, const gs_sum *b) {
  bool same = arrlen(a->terms) == arrlen(b->terms);
  for (ptrdiff_t i = 0; same && i < arrlen(a->terms); i++)
    same = a->terms[i].shape == b->terms[i].shape;
  return same;
}

void gs_summary_explain(const gs_summary *summary, FILE *out) {
  if (summary->refusal)
    fprintf(out, "runs whole: %s\n", summary->refusal);
  else
    fprintf(out, "can be split (%d wrap-around checks at launch)\n", (int)arrlen(summary->checks));
  if (summary->over_budget)
    fputs("  its analysis ran out of budget, so some footprints are wider than they need be\n",
          out);
  if (summary->advice)
    fprintf(out, "  to change that: %s\n", summary->advice);
  GS_EACH (access, summary->accesses) {
    explain_access(summary, access, out);
    // Accesses in a row often differ only in their offsets, and then share their conditions.
    if (!is_anywhere(summary, &access->address) &&
        (access + 1 == access_end || !have_same_shapes(&access->address, &access[1].address)))
      GS_EACH (term, access->address.terms)
        explain_shape(&summary->shapes[term->shape], out);
  }
  GS_EACH (variable, summary->variables)
    fprintf(out, "  %s the module variable %s\n", variable->combiner.with ? "writes" : "reads",
            variable->name);
  const char **names = summary->variable_names + GS_BUILTIN_COUNT + arrlen(summary->scalars);
  GS_EACH (value, summary->values)
    fprintf(out, "  %s is %s\n", *names++, value->text);
}
