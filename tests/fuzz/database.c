// libFuzzer target: reads a database, and explains and evaluates whatever the reader accepts.
#include "analysis-db/carrier.h"
#include "analysis-db/evaluate.h"
#include "analysis-db/explain.h"
#include "support/array.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

enum { LAUNCHES = 6 };

static int64_t any_number(unsigned *seed) {
  int64_t power = (int64_t)((uint64_t)1 << rand_r(seed) % 63);
  int64_t sizes[] = {rand_r(seed) % 4, rand_r(seed) % 300, power - 1, power, INT32_MAX, INT64_MAX};
  int64_t size = sizes[rand_r(seed) % GS_COUNT(sizes)];
  return rand_r(seed) % 8 ? size : -size - 1;
}

static uint32_t any_up_to(uint32_t most, unsigned *seed) {
  return (uint64_t)any_number(seed) % most + 1;
}

static void check_part(gs_evaluator *evaluator, const gs_blocks *part) {
  gs_box *boxes = NULL;
  gs_evaluator_footprint(evaluator, part, &boxes);
  GS_EACH (box, boxes) {
    assert(box->unbounded ? !box->certain : gs_box_bytes(box) > 0 && gs_box_end(box) > box->offset);
    for (int i = 0; !box->unbounded && i < box->rank; i++)
      assert(box->steps[i].stride > 0 && box->steps[i].count > 1);
  }
  arrfree(boxes);
  gs_evaluator_instructions(evaluator, part);
}

static void launch(const gs_summary *summary, unsigned *seed) {
  char *arguments = GS_NEW(char, summary->argument_bytes);
  GS_EACH (scalar, summary->scalars)
    memcpy(arguments + scalar->offset, &(int64_t){any_number(seed)}, scalar->size);
  uint32_t grid[3], block[3];
  gs_blocks part;
  for (int axis = 0; axis < 3; axis++) {
    grid[axis] = any_up_to(axis ? UINT16_MAX : INT32_MAX, seed);
    block[axis] = any_up_to(axis ? 32 : 1024, seed);
    part.last[axis] = any_up_to(grid[axis], seed) - 1;
    part.first[axis] = any_up_to(part.last[axis] + 1, seed) - 1;
  }
  gs_evaluator evaluator;
  gs_evaluator_init(&evaluator, summary, grid, block, arguments);
  gs_evaluator_wrapping_line(&evaluator);
  gs_blocks whole = gs_evaluator_whole_grid(&evaluator);
  check_part(&evaluator, &whole);
  check_part(&evaluator, &part);
  gs_evaluator_free(&evaluator);
  free(arguments);
}

static void try_text(__typeof__(gs_database_read) read, const char *text) {
  static FILE *nowhere;
  nowhere = nowhere ? nowhere : fopen("/dev/null", "w");
  gs_database database;
  gs_message error = {""};
  bool accepted = read(&database, text, &error);
  assert(accepted || (error.text[0] && !database.json && !database.kernels));
  unsigned seed = XXH3_64bits(text, strlen(text));
  GS_EACH (summary, database.kernels) {
    gs_summary_explain(summary, nowhere);
    for (int i = 0; i < LAUNCHES; i++)
      launch(summary, &seed);
  }
  gs_database_free(&database);
}

/// A list is taken for the kernels, and gets the checksum that no mutation would find.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = strndup((const char *)data, size);
  json_t *kernels = text[0] == '[' ? json_loads(text, 0, NULL) : NULL;
  if (kernels) {
    free(text);
    text = gs_database_write(kernels);
  } else {
    try_text(gs_carrier_read, text);
  }
  try_text(gs_database_read, text);
  free(text);
  return 0;
}

static void collect(json_t *json, json_t ***nodes) {
  const char *key = NULL;
  json_t *child = NULL;
  arrput(*nodes, json);
  json_object_foreach(json, key, child) collect(child, nodes);
  for (size_t i = 0; i < json_array_size(json); i++)
    collect(json_array_get(json, i), nodes);
}

/// Mostly keeps an expression well formed, since the reader refuses all others alike.
static void mutate_text(json_t *node, const char *other, unsigned *seed) {
  static const char *const operators[] = {"+", "-", "*", "/", "%"};
  const char *text = json_string_value(node), *sign = operators[rand_r(seed) % GS_COUNT(operators)];
  long long number = any_number(seed);
  char changed[1024] = "";
  switch (rand_r(seed) % 5) {
  case 0:
    snprintf(changed, sizeof changed, "%s %s %lld", text, sign, number);
    break;
  case 1:
    snprintf(changed, sizeof changed, "%lld %s %s", number, sign, text);
    break;
  case 2:
    snprintf(changed, sizeof changed, "%s %s %s", text, sign, other);
    break;
  case 3:
    snprintf(changed, sizeof changed, "%s", other);
    break;
  default:
    snprintf(changed, sizeof changed, "%s", text);
    changed[LLVMFuzzerMutate((uint8_t *)changed, strlen(changed), sizeof changed - 1)] = '\0';
  }
  json_string_set(node, changed);
}

static void mutate_node(json_t *root, unsigned *seed) {
  json_t **nodes = NULL;
  collect(root, &nodes);
  assert(arrlenu(nodes) > 0);
  size_t index = rand_r(seed) % arrlenu(nodes), length = json_array_size(nodes[index]);
  // A neighbour is likely to have the same names in scope.
  json_t *node = nodes[index], *near = nodes[(index + rand_r(seed) % 8) % arrlenu(nodes)];
  if (json_is_string(node))
    mutate_text(node, json_is_string(near) ? json_string_value(near) : "1", seed);
  else if (json_is_integer(node))
    json_integer_set(node, any_number(seed));
  else if (length && rand_r(seed) % 2)
    json_array_remove(node, rand_r(seed) % length);
  else if (length)
    json_array_append(node, json_array_get(node, rand_r(seed) % length));
  arrfree(nodes);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  json_t *root = rand_r(&seed) % 8 ? json_loadb((char *)data, size, 0, NULL) : NULL;
  if (!root)
    return LLVMFuzzerMutate(data, size, most);
  mutate_node(root, &seed);
  size = json_dumpb(root, (char *)data, most, JSON_COMPACT);
  json_decref(root);
  return GS_MIN(size, most);
}
