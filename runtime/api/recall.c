#include "runtime/api/recall.h"

#include "support/array_values.h"

#include <string.h>

enum { MOST_KEPT = 16 };

typedef struct gs_kept_plan {
  char *key;
  gs_plan plan;
} kept_plan;

static void add(char **key, const void *bytes, size_t size) {
  memcpy(arraddnptr(*key, size), bytes, size);
}

void gs_key_add_shape(char **key, const gs_launch *launch) {
  add(key, &gs_crew.version, sizeof gs_crew.version);
  add(key, launch->grid, 3 * sizeof *launch->grid);
  add(key, launch->block, 3 * sizeof *launch->block);
}

void gs_key_add_arguments(char **key, const gs_launch *launch, const gs_field *fields) {
  GS_EACH (field, fields)
    add(key, launch->arguments + field->offset, field->size);
}

static kept_plan *find(gs_recall *recall, const gs_launch *launch) {
  const uint64_t state[] = {gs_buffers_version(), launch->tactic.devices, launch->is_batched,
                            launch->answer ? launch->answer->serial + 1 : launch->may_inspect};
  GS_CLEAR(recall->key);
  gs_key_add_arguments(&recall->key, launch, launch->summary->scalars);
  gs_key_add_arguments(&recall->key, launch, launch->summary->pointers);
  gs_key_add_shape(&recall->key, launch);
  add(&recall->key, state, sizeof state);
  GS_EACH (entry, recall->kept)
    if (memcmp(entry->key, recall->key, arrlenu(recall->key)) == 0)
      return entry;
  return NULL;
}

const gs_plan *gs_recall_find(gs_recall *recall, const gs_launch *launch) {
  const kept_plan *entry = launch->summary ? find(recall, launch) : NULL;
  return entry ? &entry->plan : NULL;
}

void gs_recall_keep(gs_recall *recall, const gs_launch *launch, gs_plan *plan) {
  if (plan->is_recalled || !plan->exact || plan->needs_answer || launch->obstacle ||
      launch->is_coarse || launch->runs_beside) {
    gs_plan_free(plan);
    return;
  }
  kept_plan *entry = find(recall, launch);
  if (!entry && arrlen(recall->kept) < MOST_KEPT)
    arrput(recall->kept, (kept_plan){0});
  if (!entry)
    entry = &recall->kept[recall->next++];
  recall->next %= MOST_KEPT;
  gs_plan_free(&entry->plan);
  entry->plan = *plan;
  GS_ASSIGN(entry->key, recall->key);
}

void gs_recall_free(gs_recall *recall) {
  GS_EACH (entry, recall->kept) {
    gs_plan_free(&entry->plan);
    arrfree(entry->key);
  }
  arrfree(recall->kept);
  arrfree(recall->key);
}
