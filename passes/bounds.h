// Parametric boxes round an isl relation, worked out once so that a launch only evaluates them.
#pragma once

#include <isl/map.h>
#include <isl/set.h>
#include <jansson.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/// From now on, isl calls that take too long fail quietly.
void gs_bounds_start_budget(isl_ctx *context);

/// The database's shape for the range of `relation`, valid where the parameters satisfy `facts`.
/// If `exact`, each piece also says when it fills its box. NULL if that cannot be had in budget.
json_t *gs_bounds_shape(__isl_take isl_map *relation, __isl_take isl_set *facts, bool exact);

/// A shape that bounds nothing.
json_t *gs_bounds_everything(int rank);

#ifdef __cplusplus
}
#endif
