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

static bool read_bound(reader *r, json_t *json, gs_expression *bound) {
  return json_is_null(json) || read_expression(r, json, bound);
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

static bool read_variable(reader *r, json_t *json) {
  return read_field(r, json, &r->summary->variables, GS_MAX_VARIABLE_BYTES);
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

static bool has_rank(reader *r, json_t *list, int rank) {
  return (json_is_array(list) && json_array_size(list) == (size_t)rank) ||
         gs_fail(r->error, "expected a list of %d expressions", rank);
}

static bool read_piece(reader *r, json_t *json) {
  gs_shape *shape = &arrlast(r->summary->shapes);
  arrput(shape->pieces, (gs_piece){0});
  gs_piece *piece = &arrlast(shape->pieces);
  json_t *when = NULL, *exact = NULL, *min = NULL, *max = NULL;
  bool ok =
      unpack(r, json, "{so so so so}", "when", &when, "exact", &exact, "min", &min, "max", &max) &&
      read_expression(r, when, &piece->when) && read_expression(r, exact, &piece->exact) &&
      has_rank(r, min, shape->rank) && has_rank(r, max, shape->rank);
  for (int i = 0; ok && i < shape->rank; i++)
    ok = read_bound(r, json_array_get(min, i), &piece->min[i]) &&
         read_bound(r, json_array_get(max, i), &piece->max[i]);
  return ok;
}

static bool read_shape(reader *r, json_t *json) {
  gs_shape shape = {0};
  json_t *pieces = NULL;
  if (!unpack(r, json, "{ss si so}", "relation", &shape.relation, "rank", &shape.rank, "pieces",
              &pieces))
    return false;
  if (shape.rank < 0 || shape.rank > GS_MAX_RANK)
    return gs_fail(r->error, "a shape has more than %d subscripts", GS_MAX_RANK);
  arrput(r->summary->shapes, shape);
  return read_each(r, pieces, read_piece);
}

static bool is_shape(reader *r, int index) {
  return (index >= 0 && index < arrlen(r->summary->shapes)) ||
         gs_fail(r->error, "there is no shape %d", index);
}

static bool read_sum(reader *r, json_t *json, gs_sum *sum) {
  json_t *offset = NULL, *strides = NULL;
  if (!unpack(r, json, "{si so so}", "shape", &sum->shape, "offset", &offset, "strides",
              &strides) ||
      !is_shape(r, sum->shape))
    return false;
  int rank = r->summary->shapes[sum->shape].rank;
  bool ok = read_expression(r, offset, &sum->offset) && has_rank(r, strides, rank);
  for (int i = 0; ok && i < rank; i++)
    ok = read_expression(r, json_array_get(strides, i), &sum->strides[i]);
  return ok;
}

static bool read_access(reader *r, json_t *json) {
  gs_summary *s = r->summary;
  gs_access access = {0};
  const char *pointer = NULL, *kind = NULL;
  json_t *address = NULL;
  if (!unpack(r, json, "{ss ss si si so}", "pointer", &pointer, "kind", &kind, "size", &access.size,
              "line", &access.line, "address", &address))
    return false;
  while (access.pointer < arrlen(s->pointers) &&
         strcmp(s->pointers[access.pointer].name, pointer) != 0)
    access.pointer++;
  while (access.kind < GS_ACCESS_KIND_COUNT && strcmp(gs_access_kind_names[access.kind], kind) != 0)
    access.kind++;
  if (access.pointer == arrlen(s->pointers) || access.kind == GS_ACCESS_KIND_COUNT ||
      access.size < 1)
    return gs_fail(r->error, "cannot %s %d bytes of '%s'", kind, access.size, pointer);
  arrput(s->accesses, access);
  return read_sum(r, address, &arrlast(s->accesses).address);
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
  return unpack(r, json, "{si si}", "instructions", &work->instructions, "shape", &work->shape) &&
         is_shape(r, work->shape);
}

bool gs_summary_read(gs_summary *summary, json_t *json, gs_message *error) {
  // In this order, since each list refers to the ones before it.
  static const struct {
    const char *key;
    bool (*read_one)(reader *, json_t *);
  } lists[] = {
      {"parameters", read_parameter}, {"pointers", read_pointer}, {"variables", read_variable},
      {"scalars", read_scalar},       {"values", read_value},     {"shapes", read_shape},
      {"accesses", read_access},      {"checks", read_check},     {"work", read_work}};
  *summary = (gs_summary){0};
  reader r = {summary, error};
  for (int i = 0; i < GS_BUILTIN_COUNT; i++)
    arrput(summary->variable_names, gs_builtin_names[i]);
  json_t *refusal = NULL;
  int reaches_anything = 0;
  bool ok = unpack(&r, json, "{ss ss ss si so sb *}", "name", &summary->name, "fingerprint",
                   &summary->fingerprint, "file", &summary->file, "line", &summary->line, "refusal",
                   &refusal, "reaches_anything", &reaches_anything) &&
            (json_is_null(refusal) || unpack(&r, refusal, "s", &summary->refusal));
  summary->reaches_anything = reaches_anything;
  if (ok && reaches_anything && !summary->refusal)
    return gs_fail(error, "a kernel that reaches anything must be refused");
  for (size_t i = 0; ok && i < GS_COUNT(lists); i++)
    if (!read_each(&r, json_object_get(json, lists[i].key), lists[i].read_one)) {
      gs_message cause = *error;
      ok = gs_fail(error, "\"%s\" of %s: %s", lists[i].key, summary->name, cause.text);
    }
  return ok;
}

static void free_sum(gs_sum *sum) {
  gs_expression_free(&sum->offset);
  for (int i = 0; i < GS_MAX_RANK; i++)
    gs_expression_free(&sum->strides[i]);
}

static void free_shape(gs_shape *shape) {
  GS_EACH (piece, shape->pieces) {
    gs_expression_free(&piece->when);
    gs_expression_free(&piece->exact);
    for (int i = 0; i < shape->rank; i++) {
      gs_expression_free(&piece->min[i]);
      gs_expression_free(&piece->max[i]);
    }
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
  arrfree(summary->parameters);
  arrfree(summary->pointers);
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
