#include "analysis-db/summary.h"

#include "support/array.h"

#include <stdio.h>
#include <string.h>

#define AXES(name) name ".x", name ".y", name ".z"
const char *const gs_builtin_names[GS_BUILTIN_COUNT] = {
    AXES("gridDim"),   AXES("blockDim"),    AXES("firstBlock"),
    AXES("lastBlock"), AXES("firstThread"), AXES("lastThread"),
};

const char *const gs_access_kind_names[GS_ACCESS_KIND_COUNT] = {"read", "watch", "write", "update"};

const char *const gs_operator_names[GS_OPERATOR_COUNT] = {
    "none", "store", "add", "fadd", "min", "max", "umin", "umax", "and", "or", "xor"};

typedef struct reader {
  gs_summary *summary;
  gs_message *error;
} reader;

static bool unpack(reader *r, json_t *json, const char *format, ...) {
  json_error_t cause;
  va_list arguments;
  va_start(arguments, format);
  int status = json_vunpack_ex(json, &cause, JSON_STRICT, format, arguments);
  va_end(arguments);
  return status == 0 || gs_fail(r->error, "%s", cause.text);
}

static bool read_each(reader *r, json_t *list, bool (*read_one)(reader *, json_t *)) {
  if (!json_is_array(list))
    return gs_fail(r->error, "expected a list");
  for (size_t i = 0; i < json_array_size(list); i++)
    if (!read_one(r, json_array_get(list, i)))
      return false;
  return true;
}

static bool read_expression(reader *r, json_t *json, gs_expression *expression) {
  const char *text = NULL;
  const char **names = r->summary->variable_names;
  return unpack(r, json, "s", &text) &&
         gs_expression_compile(expression, text, names, (int)arrlen(names), r->error);
}

static bool declare(reader *r, const char *name) {
  arrput(r->summary->variable_names, name);
  return arrlen(r->summary->variable_names) <= GS_MAX_VARIABLES ||
         gs_fail(r->error, "more than %d variables", GS_MAX_VARIABLES);
}

static bool read_field(reader *r, json_t *json, gs_field **fields, int limit) {
  gs_field field = {0};
  if (!unpack(r, json, "{ss si si}", "name", &field.name, "offset", &field.offset, "size",
              &field.size))
    return false;
  arrput(*fields, field);
  return (field.offset >= 0 && field.size >= 0 && field.offset <= limit - field.size) ||
         gs_fail(r->error, "'%s' lies outside the arguments", field.name);
}

static bool read_parameter(reader *r, json_t *json) {
  gs_summary *s = r->summary;
  if (!read_field(r, json, &s->parameters, GS_MAX_ARGUMENT_BYTES))
    return false;
  gs_field last = arrlast(s->parameters);
  if (last.offset < s->argument_bytes)
    return gs_fail(r->error, "'%s' overlaps the parameter before it", last.name);
  s->argument_bytes = last.offset + last.size;
  return true;
}

static bool read_pointer(reader *r, json_t *json) {
  gs_summary *s = r->summary;
  return read_field(r, json, &s->pointers, s->argument_bytes) &&
         (arrlast(s->pointers).size == 8 || gs_fail(r->error, "a pointer is not 8 bytes"));
}

static bool read_scalar(reader *r, json_t *json) {
  gs_summary *s = r->summary;
  if (!read_field(r, json, &s->scalars, s->argument_bytes))
    return false;
  gs_field last = arrlast(s->scalars);
  if (last.size < 1 || last.size > 8)
    return gs_fail(r->error, "'%s' is not 1 to 8 bytes", last.name);
  return declare(r, last.name);
}

static bool read_value(reader *r, json_t *json) {
  const char *name = NULL;
  json_t *value = NULL;
  arrput(r->summary->values, (gs_expression){0});
  return unpack(r, json, "{ss so}", "name", &name, "value", &value) &&
         read_expression(r, value, &arrlast(r->summary->values)) && declare(r, name);
}

static bool read_constraint(reader *r, json_t *json) {
  gs_piece *piece = &arrlast(arrlast(r->summary->shapes).pieces);
  arrput(piece->constraints, (gs_expression){0});
  gs_expression *constraint = &arrlast(piece->constraints);
  return read_expression(r, json, constraint) &&
         (gs_expression_make_slack(constraint) ||
          gs_fail(r->error, "'%.40s' is not of the form a <= b", constraint->text));
}

static bool read_piece(reader *r, json_t *json) {
  arrput(arrlast(r->summary->shapes).pieces, (gs_piece){0});
  return read_each(r, json, read_constraint);
}

static bool read_subscript(reader *r, json_t *json) {
  const char *name = NULL;
  if (++arrlast(r->summary->shapes).rank > GS_MAX_SUBSCRIPTS)
    return gs_fail(r->error, "a shape has more than %d subscripts", GS_MAX_SUBSCRIPTS);
  bool ok = unpack(r, json, "s", &name);
  arrput(r->summary->variable_names, name);
  return ok;
}

static unsigned axes_of(const gs_shape *shape) {
  uint64_t used = gs_expression_uses(&shape->value);
  GS_EACH (piece, shape->pieces)
    GS_EACH (constraint, piece->constraints)
      used |= gs_expression_uses(constraint);
  unsigned axes = 0;
  for (int builtin = GS_FIRST_BLOCK; builtin < GS_BUILTIN_COUNT; builtin++)
    axes |= (used >> builtin & 1) << builtin % 3;
  return axes;
}

static bool read_shape(reader *r, json_t *json) {
  gs_summary *s = r->summary;
  arrput(s->shapes, (gs_shape){0});
  gs_shape *shape = &arrlast(s->shapes);
  json_t *subscripts = NULL, *value = NULL, *pieces = NULL;
  size_t kernel_names = arrlenu(s->variable_names);
  bool ok = unpack(r, json, "{ss so so so}", "relation", &shape->relation, "subscripts",
                   &subscripts, "value", &value, "pieces", &pieces) &&
            read_each(r, subscripts, read_subscript) && read_expression(r, value, &shape->value) &&
            read_each(r, pieces, read_piece);
  arrsetlen(s->variable_names, kernel_names);
  shape->axes = axes_of(shape);
  return ok;
}

static bool read_term(reader *r, json_t *json, gs_term *term) {
  json_t *stride = NULL;
  return unpack(r, json, "{si so}", "shape", &term->shape, "stride", &stride) &&
         read_expression(r, stride, &term->stride) &&
         ((term->shape >= 0 && term->shape < arrlen(r->summary->shapes)) ||
          gs_fail(r->error, "there is no shape %d", term->shape));
}

static bool read_sum(reader *r, json_t *json, gs_sum *sum) {
  json_t *offset = NULL, *terms = NULL;
  bool ok = unpack(r, json, "{so so}", "offset", &offset, "terms", &terms) &&
            read_expression(r, offset, &sum->offset) &&
            ((json_is_array(terms) && json_array_size(terms) <= GS_MAX_TERMS) ||
             gs_fail(r->error, "expected a list of at most %d terms", GS_MAX_TERMS));
  for (size_t i = 0; ok && i < json_array_size(terms); i++) {
    arrput(sum->terms, (gs_term){0});
    ok = read_term(r, json_array_get(terms, i), &arrlast(sum->terms));
  }
  return ok;
}

/// `count` if it is none of them.
static int index_of(const char *name, const char *const *names, int count) {
  int index = 0;
  while (index < count && strcmp(names[index], name) != 0)
    index++;
  return index;
}

static bool read_combiner(reader *r, json_t *json, gs_combiner *combiner) {
  const char *name = NULL;
  if (!unpack(r, json, "[si]", &name, &combiner->width))
    return false;
  combiner->with = index_of(name, gs_operator_names, GS_OPERATOR_COUNT);
  int width = combiner->width;
  bool fits = combiner->with <= GS_STORE ? width > 0 && 16 % width == 0 : width == 4 || width == 8;
  return (fits && combiner->with < GS_OPERATOR_COUNT) ||
         gs_fail(r->error, "cannot combine %d bytes with '%s'", width, name);
}

static bool read_variable(reader *r, json_t *json) {
  gs_module_variable variable = {0};
  json_t *combiner = NULL;
  if (!unpack(r, json, "{ss si si si so}", "name", &variable.name, "size", &variable.size, "begin",
              &variable.begin, "end", &variable.end, "combiner", &combiner) ||
      (!json_is_null(combiner) && !read_combiner(r, combiner, &variable.combiner)))
    return false;
  arrput(r->summary->variables, variable);
  return (variable.begin >= 0 && variable.begin < variable.end && variable.end <= variable.size &&
          variable.size <= GS_MAX_VARIABLE_BYTES) ||
         gs_fail(r->error, "a use of '%s' lies outside it, or it is larger than %d bytes",
                 variable.name, GS_MAX_VARIABLE_BYTES);
}

static bool read_pointer_of(reader *r, json_t *json, gs_access *access) {
  gs_summary *s = r->summary;
  const char *name = NULL;
  access->pointer = GS_LOADED_POINTER;
  if (json_is_null(json))
    return (s->follows_pointers = access->stage > 0 && s->translates && s->reaches_anything) ||
           gs_fail(r->error,
                   "a loaded pointer needs a probe, \"translates\" and \"reaches_anything\"");
  if (!unpack(r, json, "s", &name))
    return false;
  while (++access->pointer < arrlen(s->pointers))
    if (strcmp(s->pointers[access->pointer].name, name) == 0)
      return true;
  return gs_fail(r->error, "there is no pointer '%s'", name);
}

static bool count_probe(reader *r, const gs_access *access) {
  gs_summary *s = r->summary;
  unsigned last_stage = s->inspector.fingerprint ? GS_MAX_STAGES : 0;
  if ((unsigned)access->stage > last_stage || (unsigned)access->feeds > last_stage ||
      (unsigned)access->probe >= GS_MAX_PROBES || (access->feeds && access->kind != GS_READ))
    return gs_fail(r->error, "the inspector has no such stage, probe or read");
  s->stage_count = GS_MAX(s->stage_count, access->stage);
  s->probe_count = GS_MAX(s->probe_count, access->probe + 1);
  return true;
}

static bool read_access(reader *r, json_t *json) {
  gs_summary *s = r->summary;
  gs_access access = {0};
  const char *kind = NULL;
  json_t *pointer = NULL, *address = NULL, *combiner = NULL;
  int exact = 0;
  if (!unpack(r, json, "{so ss so si si sb so s?i s?i s?i}", "pointer", &pointer, "kind", &kind,
              "combiner", &combiner, "size", &access.size, "line", &access.line, "exact", &exact,
              "address", &address, "stage", &access.stage, "probe", &access.probe, "feeds",
              &access.feeds) ||
      !read_combiner(r, combiner, &access.combiner) || !read_pointer_of(r, pointer, &access))
    return false;
  access.kind = index_of(kind, gs_access_kind_names, GS_ACCESS_KIND_COUNT);
  access.exact = exact;
  if (access.kind == GS_ACCESS_KIND_COUNT || access.size < 1)
    return gs_fail(r->error, "cannot %s %d bytes of '%s'", kind, access.size,
                   gs_access_pointer_name(s, &access));
  arrput(s->accesses, access);
  return count_probe(r, &access) && read_sum(r, address, &arrlast(s->accesses).address);
}

static bool read_inspected_argument(reader *r, json_t *json) {
  return read_field(r, json, &r->summary->inspector.arguments, r->summary->argument_bytes);
}

static bool read_inspector(reader *r, json_t *json) {
  gs_inspector *inspector = &r->summary->inspector;
  json_t *arguments = NULL;
  int reads_variables = 0;
  bool ok = (!inspector->fingerprint || gs_fail(r->error, "there are two")) &&
            unpack(r, json, "{ss so sb}", "fingerprint", &inspector->fingerprint, "arguments",
                   &arguments, "reads_variables", &reads_variables);
  inspector->reads_variables = reads_variables;
  return ok && read_each(r, arguments, read_inspected_argument);
}

static bool read_check(reader *r, json_t *json) {
  arrput(r->summary->checks, (gs_check){0});
  gs_check *check = &arrlast(r->summary->checks);
  json_t *value = NULL;
  return unpack(r, json, "{si so}", "line", &check->line, "not_negative", &value) &&
         read_sum(r, value, &check->value);
}

static bool read_work(reader *r, json_t *json) {
  arrput(r->summary->work, (gs_work){0});
  gs_work *work = &arrlast(r->summary->work);
  json_t *runs = NULL;
  return unpack(r, json, "{si so}", "instructions", &work->instructions, "runs", &runs) &&
         read_sum(r, runs, &work->runs);
}

static bool read_text_or_null(reader *r, json_t *json, const char **text) {
  return json_is_null(json) || unpack(r, json, "s", text);
}

bool gs_summary_read(gs_summary *summary, json_t *json, gs_message *error) {
  // In this order, since each list refers to the ones before it.
  static const struct {
    const char *key;
    bool (*read_one)(reader *, json_t *);
  } lists[] = {{"parameters", read_parameter}, {"pointers", read_pointer},
               {"variables", read_variable},   {"inspectors", read_inspector},
               {"scalars", read_scalar},       {"values", read_value},
               {"shapes", read_shape},         {"accesses", read_access},
               {"checks", read_check},         {"work", read_work}};
  *summary = (gs_summary){0};
  reader r = {summary, error};
  for (int i = 0; i < GS_BUILTIN_COUNT; i++)
    arrput(summary->variable_names, gs_builtin_names[i]);
  json_t *refusal = NULL, *advice = NULL;
  int reaches_anything = 0, over_budget = 0, translates = 0, depends_on_timing = 0;
  bool ok = unpack(&r, json, "{ss ss ss ss si so so sb sb sb sb *}", "name", &summary->name,
                   "source_name", &summary->source_name, "fingerprint", &summary->fingerprint,
                   "file", &summary->file, "line", &summary->line, "refusal", &refusal, "advice",
                   &advice, "over_budget", &over_budget, "reaches_anything", &reaches_anything,
                   "translates", &translates, "depends_on_timing", &depends_on_timing) &&
            read_text_or_null(&r, refusal, &summary->refusal) &&
            read_text_or_null(&r, advice, &summary->advice);
  summary->over_budget = over_budget;
  summary->reaches_anything = reaches_anything;
  summary->translates = translates;
  summary->depends_on_timing = depends_on_timing;
  for (size_t i = 0; ok && i < GS_COUNT(lists); i++)
    if (!read_each(&r, json_object_get(json, lists[i].key), lists[i].read_one)) {
      gs_message cause = *error;
      ok = gs_fail(error, "\"%s\" of %s: %s", lists[i].key, summary->name, cause.text);
    }
  return ok && (!reaches_anything || summary->refusal || summary->follows_pointers ||
                gs_fail(error, "a kernel that reaches anything must be refused or inspected"));
}

static void free_sum(gs_sum *sum) {
  gs_expression_free(&sum->offset);
  GS_EACH (term, sum->terms)
    gs_expression_free(&term->stride);
  arrfree(sum->terms);
}

static void free_shape(gs_shape *shape) {
  gs_expression_free(&shape->value);
  GS_EACH (piece, shape->pieces) {
    GS_EACH (constraint, piece->constraints)
      gs_expression_free(constraint);
    arrfree(piece->constraints);
  }
  arrfree(shape->pieces);
}

void gs_summary_free(gs_summary *summary) {
  GS_EACH (value, summary->values)
    gs_expression_free(value);
  GS_EACH (shape, summary->shapes)
    free_shape(shape);
  GS_EACH (access, summary->accesses)
    free_sum(&access->address);
  GS_EACH (check, summary->checks)
    free_sum(&check->value);
  GS_EACH (work, summary->work)
    free_sum(&work->runs);
  arrfree(summary->parameters);
  arrfree(summary->pointers);
  arrfree(summary->inspector.arguments);
  arrfree(summary->variables);
  arrfree(summary->scalars);
  arrfree(summary->values);
  arrfree(summary->variable_names);
  arrfree(summary->shapes);
  arrfree(summary->accesses);
  arrfree(summary->checks);
  arrfree(summary->work);
}

char *gs_summary_part_name(const gs_summary *summary) {
  char *name = NULL;
  return asprintf(&name, "%s_part_%s", summary->name, summary->fingerprint) < 0 ? NULL : name;
}

char *gs_summary_stage_name(const gs_summary *summary, int stage) {
  char *name = NULL;
  int length =
      asprintf(&name, "%s_stage%d_%s", summary->name, stage, summary->inspector.fingerprint);
  return length < 0 ? NULL : name;
}

const char *gs_access_pointer_name(const gs_summary *summary, const gs_access *access) {
  return access->pointer == GS_LOADED_POINTER ? "a loaded pointer"
                                              : summary->pointers[access->pointer].name;
}

bool gs_summary_writes_through(const gs_summary *summary, int pointer) {
  GS_EACH (access, summary->accesses)
    if (access->kind >= GS_WRITE && access->pointer == pointer)
      return true;
  return false;
}

bool gs_summary_polls(const gs_summary *summary) {
  GS_EACH (access, summary->accesses)
    if (access->kind == GS_WATCH && arrlen(access->address.terms) == 0 &&
        !gs_summary_writes_through(summary, access->pointer))
      return true;
  return false;
}
