#include "analysis-db/cover.h"

#include "support/array.h"

#include <stdlib.h>

enum {
  USUAL_EDGE = 2, ///< A partial first and last row.
  LONGEST_EDGE = 8,
  STEPS = 64,
};

/// A constraint holds throughout the `safe` values of one subscript. The other values are its edge.
typedef struct cut {
  int constraint, index;
  gs_interval safe;
  gs_wide edge;
} cut;

static cut shortest_edge(const gs_polytope *polytope) {
  cut best = {.edge = GS_INFINITY};
  for (int r = 0; r < polytope->constraint_count; r++)
    for (int i = 0; i < polytope->rank; i++) {
      if (polytope->constraints[r].factors[i] == 0 || !gs_is_finite(polytope->bounds[i]))
        continue;
      cut next = {r, i, gs_polytope_safe_values(polytope, r, i), 0};
      next.edge = gs_interval_count(polytope->bounds[i]) - gs_interval_count(next.safe);
      if (next.edge < best.edge)
        best = next;
    }
  return best;
}

/// Turns the narrowest constraint into a subscript, in place of one that has more values. That is
/// how a flat index becomes a row and a column, and a band a diagonal.
static bool pivot(gs_polytope *polytope, gs_wide widest) {
  int constraint = -1, index = 0;
  for (int r = 0; r < polytope->constraint_count; r++)
    for (int i = 0; i < polytope->rank; i++) {
      const gs_constraint *row = &polytope->constraints[r];
      gs_wide width = gs_interval_count(row->allowed);
      gs_wide values = gs_interval_count(polytope->bounds[i]);
      if (llabs(row->factors[i]) == 1 && width < values && width <= widest &&
          (r != constraint || values > gs_interval_count(polytope->bounds[index]))) {
        widest = width;
        constraint = r;
        index = i;
      }
    }
  return constraint >= 0 && gs_polytope_pivot(polytope, constraint, index);
}

static gs_cell cell_of(const gs_polytope *polytope) {
  gs_interval hull = gs_interval_add((gs_interval){polytope->offset, polytope->offset}, 1,
                                     gs_polytope_range(polytope, polytope->strides));
  gs_cell cell = {hull, {.unbounded = !gs_is_near(hull.min) || !gs_is_near(hull.max), .width = 1}};
  if (cell.box.unbounded)
    return cell;
  cell.box.offset = (int64_t)hull.min;
  cell.box.certain = polytope->exact;
  for (int i = 0; i < polytope->rank; i++)
    if (polytope->strides[i])
      gs_box_repeat(&cell.box, (gs_step){llabs(polytope->strides[i]),
                                         (int64_t)gs_interval_count(polytope->bounds[i])});
  gs_box_simplify(&cell.box);
  return cell;
}

static void cover(gs_polytope *polytope, gs_cell **cells, int *steps);

static void cover_apart(const gs_polytope *polytope, cut where, gs_cell **cells, int *steps) {
  gs_interval all = polytope->bounds[where.index];
  for (gs_wide value = all.min; value <= all.max; value++) {
    bool is_safe = value == where.safe.min && value <= where.safe.max;
    gs_polytope slice = *polytope;
    slice.bounds[where.index] = is_safe ? where.safe : (gs_interval){value, value};
    if (is_safe)
      gs_polytope_drop(&slice, where.constraint);
    value = slice.bounds[where.index].max;
    cover(&slice, cells, steps);
  }
}

static void cover(gs_polytope *polytope, gs_cell **cells, int *steps) {
  while (gs_polytope_simplify(polytope)) {
    if (polytope->constraint_count == 0) {
      arrput(*cells, cell_of(polytope));
      return;
    }
    cut where = shortest_edge(polytope);
    bool has_steps = --*steps > 0;
    if (has_steps && pivot(polytope, where.edge <= USUAL_EDGE ? 1 : GS_INFINITY))
      continue;
    if (has_steps && where.edge <= LONGEST_EDGE) {
      cover_apart(polytope, where, cells, steps);
      return;
    }
    // A triangle, say. What its constraint says of each subscript is in the bounds already.
    polytope->exact = false;
    gs_polytope_drop(polytope, where.constraint);
  }
}

void gs_polytope_cover(gs_polytope *polytope, gs_cell **cells) {
  int steps = STEPS;
  cover(polytope, cells, &steps);
}

void gs_cells_join(gs_cell *cells, ptrdiff_t first) {
  for (ptrdiff_t later = arrlen(cells) - 1; later > first; later--)
    for (gs_cell *cell = cells + first; cell < cells + later; cell++)
      if (gs_box_join(&cell->box, &cells[later].box)) {
        cell->hull = (gs_interval){cell->box.offset, gs_box_end(&cell->box) - 1};
        arrdelswap(cells, later);
        break;
      }
}

double gs_polytope_points(gs_polytope *polytope, double unknown) {
  // Strides that no fusing can match keep the subscripts apart.
  for (int i = 0; i < polytope->rank; i++)
    polytope->strides[i] = polytope->strides[i] ? GS_FARTHEST - 1 - i : 0;
  double points = gs_polytope_simplify(polytope);
  for (int i = 0; i < polytope->rank; i++)
    if (polytope->strides[i])
      points *= gs_is_finite(polytope->bounds[i]) ? (double)gs_interval_count(polytope->bounds[i])
                                                  : unknown;
  return points;
}
