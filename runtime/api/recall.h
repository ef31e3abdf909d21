// A kernel's latest plans, so that a launch that recurs is not planned again.
#pragma once

#include "runtime/plan/plan.h"

typedef struct gs_recall {
  struct gs_kept_plan *kept;
  char *key; ///< Of the launch that was last asked about.
  int next;  ///< The one to replace.
} gs_recall;

/// NULL if there is none. It lasts until the next gs_recall_keep.
const gs_plan *gs_recall_find(gs_recall *recall, const gs_launch *launch);

/// Frees the plan, or keeps it if it could serve again.
void gs_recall_keep(gs_recall *recall, const gs_launch *launch, gs_plan *plan);

void gs_recall_free(gs_recall *recall);

/// Appends the launch's shape, and the version of the shares, to the stb_ds array `*key`.
void gs_key_add_shape(char **key, const gs_launch *launch);
void gs_key_add_arguments(char **key, const gs_launch *launch, const gs_field *fields);
