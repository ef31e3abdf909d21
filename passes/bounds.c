#include "passes/bounds.h"

#include <isl/aff.h>
#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/options.h>
#include <isl/space.h>
#include <stdlib.h>
#include <string.h>

enum { OPERATION_BUDGET = 400000, MOST_PIECES = 12, LONGEST_EXPRESSION = 1500 };

void gs_bounds_start_budget(isl_ctx *context) {
  isl_options_set_on_error(context, ISL_ON_ERROR_CONTINUE);
  isl_ctx_reset_error(context);
  isl_ctx_reset_operations(context);
  isl_ctx_set_max_operations(context, OPERATION_BUDGET);
}

static json_t *take_string(char *text) {
  json_t *string = text ? json_string(text) : NULL;
  free(text);
  return string;
}

static json_t *print(__isl_take isl_ast_expr *expression) {
  json_t *text = take_string(expression ? isl_ast_expr_to_C_str(expression) : NULL);
  isl_ast_expr_free(expression);
  if (json_string_length(text) <= LONGEST_EXPRESSION)
    return text;
  json_decref(text);
  return NULL;
}

static json_t *print_condition(__isl_take isl_set *condition, __isl_keep isl_set *context) {
  isl_ast_build *build = isl_ast_build_from_context(isl_set_copy(context));
  condition =
      isl_set_coalesce(isl_set_gist(isl_set_compute_divs(condition), isl_set_copy(context)));
  json_t *text = print(isl_ast_build_expr_from_set(build, condition));
  isl_ast_build_free(build);
  return text;
}

static isl_bool is_bounded(__isl_keep isl_set *piece, int dimension, bool above) {
  int rank = isl_set_dim(piece, isl_dim_set);
  isl_set *line =
      isl_set_project_out(isl_set_copy(piece), isl_dim_set, dimension + 1, rank - dimension - 1);
  line = isl_set_remove_divs(isl_set_project_out(line, isl_dim_set, 0, dimension));
  isl_bool bounded =
      (above ? isl_set_dim_has_upper_bound : isl_set_dim_has_lower_bound)(line, isl_dim_set, 0);
  isl_set_free(line);
  return bounded;
}

/// Appends one side of one dimension to `bounds`, and cuts `*box` by it.
static bool add_bound(json_t *bounds, isl_set **box, __isl_keep isl_set *piece,
                      __isl_keep isl_set *when, int dimension, bool above) {
  isl_bool bounded = is_bounded(piece, dimension, above);
  if (bounded != isl_bool_true)
    return bounded == isl_bool_false && json_array_append_new(bounds, json_null()) == 0;
  isl_pw_aff *bound = (above ? isl_set_dim_max : isl_set_dim_min)(isl_set_copy(piece), dimension);
  bound = isl_pw_aff_coalesce(bound);

  isl_pw_aff *subscript = isl_pw_aff_var_on_domain(
      isl_local_space_from_space(isl_set_get_space(piece)), isl_dim_set, dimension);
  isl_pw_aff *lifted = isl_pw_aff_insert_domain(isl_pw_aff_copy(bound), isl_set_get_space(piece));
  *box =
      isl_set_intersect(*box, (above ? isl_pw_aff_le_set : isl_pw_aff_ge_set)(subscript, lifted));

  isl_ast_build *build = isl_ast_build_from_context(isl_set_copy(when));
  json_t *text = print(isl_ast_build_expr_from_pw_aff(build, bound));
  isl_ast_build_free(build);
  return json_array_append_new(bounds, text) == 0;
}

static json_t *bound_piece(__isl_keep isl_set *piece, __isl_keep isl_set *facts, bool exact) {
  isl_set *when = isl_set_coalesce(isl_set_params(isl_set_copy(piece)));
  isl_set *box =
      isl_set_intersect_params(isl_set_universe(isl_set_get_space(piece)), isl_set_copy(when));
  json_t *min = json_array(), *max = json_array();
  bool ok = true;
  for (int i = 0; ok && i < isl_set_dim(piece, isl_dim_set); i++)
    ok = add_bound(min, &box, piece, when, i, false) && add_bound(max, &box, piece, when, i, true);
  json_t *filled = NULL;
  if (exact) {
    isl_set *holes = isl_set_params(isl_set_subtract(isl_set_copy(box), isl_set_copy(piece)));
    filled = print_condition(isl_set_subtract(isl_set_copy(when), holes), when);
  } else {
    filled = json_string("0");
  }
  json_t *nonempty = ok ? print_condition(isl_set_copy(when), facts) : NULL;
  isl_set_free(box);
  isl_set_free(when);
  // Packing a NULL fails and releases the rest.
  return json_pack("{so so so so}", "when", nonempty, "exact", filled, "min", min, "max", max);
}

static json_t *bound_pieces(__isl_take isl_set *set, __isl_keep isl_set *facts, bool exact) {
  isl_ctx *context = isl_set_get_ctx(facts);
  isl_basic_set_list *list = isl_set_get_basic_set_list(set);
  isl_size count = isl_basic_set_list_size(list);
  json_t *pieces = json_array();
  bool ok = count >= 0 && count <= MOST_PIECES;
  for (int i = 0; ok && i < count; i++) {
    isl_set *piece = isl_set_from_basic_set(isl_basic_set_list_get_at(list, i));
    if (isl_set_is_empty(piece) != isl_bool_true)
      ok = json_array_append_new(pieces, bound_piece(piece, facts, exact)) == 0;
    isl_set_free(piece);
  }
  isl_basic_set_list_free(list);
  isl_set_free(set);
  if (ok && isl_ctx_last_error(context) == isl_error_none)
    return pieces;
  json_decref(pieces);
  return NULL;
}

json_t *gs_bounds_shape(__isl_take isl_map *relation, __isl_take isl_set *facts, bool exact) {
  isl_ctx *context = isl_set_get_ctx(facts);
  relation = isl_map_coalesce(isl_map_intersect_params(relation, isl_set_copy(facts)));
  isl_set *range = isl_set_coalesce(isl_map_range(isl_map_copy(relation)));
  json_t *pieces = NULL;
  // Each try gives up something: first must-write, then the holes that integers leave.
  for (int attempt = exact ? 0 : 1; range && !pieces && attempt < 3; attempt++) {
    gs_bounds_start_budget(context);
    isl_set *set = isl_set_copy(range);
    pieces = bound_pieces(attempt < 2 ? set : isl_set_coalesce(isl_set_remove_divs(set)), facts,
                          attempt == 0);
  }
  isl_ctx_set_max_operations(context, 0);
  json_t *shape = NULL;
  if (pieces)
    shape = json_pack("{so si so}", "relation", take_string(isl_map_to_str(relation)), "rank",
                      isl_set_dim(range, isl_dim_set), "pieces", pieces);
  isl_set_free(range);
  isl_set_free(facts);
  isl_map_free(relation);
  return shape;
}

json_t *gs_bounds_everything(int rank) {
  json_t *none = json_array();
  for (int i = 0; i < rank; i++)
    json_array_append_new(none, json_null());
  return json_pack("{ss si s[{ss ss sO so}]}", "relation", "not bounded", "rank", rank, "pieces",
                   "when", "1", "exact", "0", "min", none, "max", none);
}
