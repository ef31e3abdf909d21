#include "passes/projection.h"

#include "support/array.h"

#include <isl/mat.h>
#include <isl/options.h>
#include <isl/val.h>
#include <stdlib.h>

enum { OPERATION_BUDGET = 150000, MOST_PIECES = 24 };

// What the compiler's polynomials can hold.
static const long largest_number = 1L << 62;

void gs_projection_start_budget(isl_ctx *context) {
  isl_options_set_on_error(context, ISL_ON_ERROR_CONTINUE);
  isl_ctx_reset_error(context);
  isl_ctx_reset_operations(context);
  isl_ctx_set_max_operations(context, OPERATION_BUDGET);
}

static bool add_rows(gs_rows *rows, __isl_keep isl_mat *matrix, int sign) {
  bool fits = matrix;
  for (int row = 0; fits && row < isl_mat_rows(matrix); row++)
    for (int column = 0; fits && column < rows->columns; column++) {
      isl_val *number = isl_mat_get_element_val(matrix, row, column);
      fits = number && isl_val_cmp_si(number, largest_number) < 0 &&
             isl_val_cmp_si(number, -largest_number) > 0;
      arrput(rows->numbers, fits ? sign * isl_val_get_num_si(number) : 0);
      isl_val_free(number);
    }
  return fits;
}

static bool add_piece(gs_projection *result, __isl_take isl_basic_set *piece, int room) {
  if (isl_basic_set_dim(piece, isl_dim_div) > room) {
    piece = isl_basic_set_remove_divs(piece);
    result->exact = false;
  }
  piece = isl_basic_set_remove_redundancies(piece);
  isl_mat *equal =
      isl_basic_set_equalities_matrix(piece, isl_dim_cst, isl_dim_param, isl_dim_set, isl_dim_div);
  isl_mat *unequal = isl_basic_set_inequalities_matrix(piece, isl_dim_cst, isl_dim_param,
                                                       isl_dim_set, isl_dim_div);
  gs_rows rows = {.columns = isl_mat_cols(equal)};
  bool ok = add_rows(&rows, equal, 1) && add_rows(&rows, equal, -1) && add_rows(&rows, unequal, 1);
  arrput(result->pieces, rows);
  isl_mat_free(equal);
  isl_mat_free(unequal);
  isl_basic_set_free(piece);
  return ok;
}

bool gs_project(gs_projection *result, __isl_take isl_set *set, const bool *kept, int room) {
  *result = (gs_projection){.exact = true};
  for (int i = isl_set_dim(set, isl_dim_set) - 1; i >= 0; i--)
    if (!kept[i])
      set = isl_set_project_out(set, isl_dim_set, i, 1);
  set = isl_set_coalesce(set);
  if (isl_set_n_basic_set(set) > MOST_PIECES) {
    set = isl_set_from_basic_set(isl_set_simple_hull(isl_set_remove_divs(set)));
    result->exact = false;
  }
  isl_basic_set_list *list = isl_set_get_basic_set_list(set);
  bool ok = list;
  for (int i = 0; ok && i < isl_basic_set_list_size(list); i++)
    ok = add_piece(result, isl_basic_set_list_get_at(list, i), room);
  ok = ok && isl_ctx_last_error(isl_set_get_ctx(set)) == isl_error_none;
  if (ok) {
    // isl's printer crashes if the budget runs out under it.
    isl_ctx_set_max_operations(isl_set_get_ctx(set), 0);
    result->text = isl_set_to_str(set);
    ok = result->text;
  }
  isl_basic_set_list_free(list);
  isl_set_free(set);
  return ok;
}

void gs_projection_free(gs_projection *projection) {
  GS_EACH (piece, projection->pieces)
    arrfree(piece->numbers);
  arrfree(projection->pieces);
  free(projection->text);
}
