#include "analysis-db/evaluate.h"

#include "analysis-db/cover.h"
#include "support/array.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BOXES_OF_AN_ACCESS = 64 };

// What a loop with no known bound is taken to run.
static const double assumed_trips = 16;

/// A shape's place among the evaluator's cells.
typedef struct covering {
  ptrdiff_t first, end;
} covering;

/// What is known of a shape. It holds until the blocks change along one of the shape's axes.
typedef struct gs_shape_facts {
  bool has_cells, has_point_count;
  covering cells;
  double points;
} shape_facts;

static int64_t read_signed(const char *bytes, int size) {
  uint64_t value = 0;
  memcpy(&value, bytes, size);
  int unused = 64 - 8 * size;
  return (int64_t)(value << unused) >> unused;
}

void gs_evaluator_init(gs_evaluator *evaluator, const gs_summary *summary, const uint32_t grid[3],
                       const uint32_t block[3], const void *arguments) {
  evaluator->summary = summary;
  evaluator->overflow = false;
  evaluator->cells = NULL;
  evaluator->facts = GS_NEW(shape_facts, arrlen(summary->shapes) + 1);
  int64_t *variables = evaluator->variables;
  memset(variables, 0, GS_BUILTIN_COUNT * sizeof *variables);
  for (int axis = 0; axis < 3; axis++) {
    variables[GS_GRID_DIM + axis] = grid[axis];
    variables[GS_BLOCK_DIM + axis] = block[axis];
  }
  int next = GS_BUILTIN_COUNT;
  GS_EACH (scalar, summary->scalars)
    variables[next++] = read_signed((const char *)arguments + scalar->offset, scalar->size);
  GS_EACH (value, summary->values)
    variables[next++] = gs_expression_value(value, variables, &evaluator->overflow);
  memset(variables + next, 0, GS_MAX_SUBSCRIPTS * sizeof *variables);
}

void gs_evaluator_free(gs_evaluator *evaluator) {
  arrfree(evaluator->cells);
  free(evaluator->facts);
}

gs_blocks gs_evaluator_whole_grid(const gs_evaluator *evaluator) {
  gs_blocks blocks = {0};
  for (int axis = 0; axis < 3; axis++)
    blocks.last[axis] = (uint32_t)evaluator->variables[GS_GRID_DIM + axis] - 1;
  return blocks;
}

static void choose_blocks(gs_evaluator *evaluator, const gs_blocks *blocks) {
  unsigned changed = 0;
  for (int axis = 0; axis < 3; axis++) {
    int64_t *variables = evaluator->variables + axis;
    changed |= (variables[GS_FIRST_BLOCK] != blocks->first[axis] ||
                variables[GS_LAST_BLOCK] != blocks->last[axis])
               << axis;
    variables[GS_FIRST_BLOCK] = blocks->first[axis];
    variables[GS_LAST_BLOCK] = blocks->last[axis];
    variables[GS_FIRST_THREAD] = variables[GS_FIRST_BLOCK] * variables[GS_BLOCK_DIM];
    variables[GS_LAST_THREAD] = (variables[GS_LAST_BLOCK] + 1) * variables[GS_BLOCK_DIM] - 1;
  }
  shape_facts *facts = evaluator->facts;
  ptrdiff_t cells_in_use = 0;
  GS_EACH (shape, evaluator->summary->shapes) {
    if (shape->axes & changed)
      *facts = (shape_facts){0};
    cells_in_use = GS_MAX(cells_in_use, facts->cells.end);
    facts++;
  }
  if (evaluator->cells)
    stbds_header(evaluator->cells)->length = cells_in_use;
}

/// False if it overflows.
static bool evaluate(const gs_evaluator *evaluator, const gs_expression *expression,
                     int64_t *value) {
  bool overflow = false;
  *value = gs_expression_value(expression, evaluator->variables, &overflow);
  return !overflow;
}

static bool evaluate_near(const gs_evaluator *evaluator, const gs_expression *expression,
                          int64_t *value) {
  return evaluate(evaluator, expression, value) && gs_is_near(*value);
}

/// Finds the factors of an expression that is linear in the shape's subscripts.
static bool evaluate_linear(gs_evaluator *evaluator, const gs_shape *shape,
                            const gs_expression *expression, int64_t factors[GS_MAX_SUBSCRIPTS],
                            int64_t *constant) {
  memset(factors, 0, GS_MAX_SUBSCRIPTS * sizeof *factors);
  bool ok = gs_expression_factors(expression, evaluator->variables,
                                  (int)arrlen(evaluator->summary->variable_names), shape->rank,
                                  factors, constant);
  for (int i = 0; i < shape->rank; i++)
    ok &= gs_is_near(factors[i]);
  return ok;
}

static void load_piece(gs_evaluator *evaluator, const gs_shape *shape, const gs_piece *piece,
                       gs_polytope *polytope) {
  int64_t factors[GS_MAX_SUBSCRIPTS], constant = 0;
  if (!evaluate_linear(evaluator, shape, &shape->value, factors, &constant)) {
    gs_polytope_init(polytope, 1, (int64_t[]){1});
    return;
  }
  gs_polytope_init(polytope, shape->rank, factors);
  polytope->offset = constant;
  GS_EACH (slack, piece->constraints) {
    if (evaluate_linear(evaluator, shape, slack, factors, &constant))
      gs_polytope_require(polytope, factors, constant);
    else
      polytope->exact = false;
  }
}

static void find_cells(gs_evaluator *evaluator, int index) {
  const gs_shape *shape = &evaluator->summary->shapes[index];
  ptrdiff_t first = arrlen(evaluator->cells);
  GS_EACH (piece, shape->pieces) {
    gs_polytope polytope;
    load_piece(evaluator, shape, piece, &polytope);
    gs_polytope_cover(&polytope, &evaluator->cells);
  }
  gs_cells_join(evaluator->cells, first);
  evaluator->facts[index].cells = (covering){first, arrlen(evaluator->cells)};
  evaluator->facts[index].has_cells = true;
}

static inline covering cover_shape(gs_evaluator *evaluator, int index) {
  if (!evaluator->facts[index].has_cells)
    find_cells(evaluator, index);
  return evaluator->facts[index].cells;
}

static bool has_points(gs_evaluator *evaluator, const gs_sum *sum) {
  GS_EACH (term, sum->terms) {
    covering cells = cover_shape(evaluator, term->shape);
    if (cells.first == cells.end)
      return false;
  }
  return true;
}

/// Of a shape that has points. Ends beyond 64 bits count as infinite.
static gs_interval hull_of(gs_evaluator *evaluator, int shape) {
  covering cells = cover_shape(evaluator, shape);
  gs_interval hull = {INT64_MAX, -INT64_MAX};
  for (ptrdiff_t i = cells.first; i < cells.end; i++) {
    gs_interval own = evaluator->cells[i].hull;
    hull.min = own.min < -INT64_MAX ? -GS_INFINITY : GS_MIN(hull.min, own.min);
    hull.max = own.max > INT64_MAX ? GS_INFINITY : GS_MAX(hull.max, own.max);
  }
  return hull;
}

static bool is_never_negative(gs_evaluator *evaluator, const gs_sum *sum) {
  int64_t value = 0;
  if (!evaluate(evaluator, &sum->offset, &value))
    return false;
  gs_interval range = {value, value};
  GS_EACH (term, sum->terms) {
    if (!evaluate_near(evaluator, &term->stride, &value))
      return false;
    range = gs_interval_add(range, value, hull_of(evaluator, term->shape));
  }
  return range.min >= 0;
}

int gs_evaluator_wrapping_line(gs_evaluator *evaluator) {
  if (evaluator->overflow)
    return evaluator->summary->line;
  gs_blocks blocks = gs_evaluator_whole_grid(evaluator);
  choose_blocks(evaluator, &blocks);
  GS_EACH (check, evaluator->summary->checks)
    if (has_points(evaluator, &check->value) && !is_never_negative(evaluator, &check->value))
      return GS_MAX(check->line, 0);
  return -1;
}

/// Moves a copy of `box` to `stride` times each value of the cell.
static void spread(gs_box *box, int64_t stride, const gs_cell *cell) {
  box->certain &= cell->box.certain;
  if (stride == 0 || box->unbounded)
    return;
  gs_interval moves = {box->offset, box->offset};
  if (cell->box.unbounded || (moves = gs_interval_add(moves, stride, cell->hull),
                              !gs_is_near(moves.min) || !gs_is_near(moves.max))) {
    box->unbounded = true;
    box->certain = false;
    return;
  }
  box->offset = (int64_t)moves.min;
  gs_box_repeat(box, (gs_step){llabs(stride), cell->box.width});
  for (const gs_step *step = cell->box.steps; step < cell->box.steps + cell->box.rank; step++)
    gs_box_repeat(box, (gs_step){llabs(stride) * step->stride, step->count});
}

static gs_cell cell_round(gs_interval hull) {
  gs_cell cell = {hull, {.unbounded = !gs_is_near(hull.min) || !gs_is_near(hull.max)}};
  cell.box.width = cell.box.unbounded ? 0 : (int64_t)gs_interval_count(hull);
  return cell;
}

/// Applies one term to the boxes from `first` on.
static void add_term(gs_evaluator *evaluator, const gs_term *term, gs_box **boxes,
                     ptrdiff_t first) {
  covering cells = cover_shape(evaluator, term->shape);
  ptrdiff_t end = arrlen(*boxes);
  int64_t stride = 0;
  gs_cell round;
  const gs_cell *last = &evaluator->cells[--cells.end];
  if (!evaluate_near(evaluator, &term->stride, &stride)) {
    stride = 1;
    round = cell_round((gs_interval){-GS_INFINITY, GS_INFINITY});
    last = &round;
    cells.end = cells.first;
  } else if ((end - first) * (cells.end - cells.first + 1) > MOST_BOXES_OF_AN_ACCESS) {
    round = cell_round(hull_of(evaluator, term->shape));
    last = &round;
    cells.end = cells.first;
  }
  for (ptrdiff_t i = first; i < end; i++) {
    for (ptrdiff_t cell = cells.first; cell < cells.end; cell++) {
      gs_box copy = (*boxes)[i];
      spread(&copy, stride, &evaluator->cells[cell]);
      arrput(*boxes, copy);
    }
    spread(&(*boxes)[i], stride, last);
  }
}

void gs_evaluator_footprint(gs_evaluator *evaluator, const gs_blocks *blocks, gs_box **boxes) {
  choose_blocks(evaluator, blocks);
  arrsetcap(*boxes, arrlenu(*boxes) + arrlenu(evaluator->summary->accesses));
  GS_EACH (access, evaluator->summary->accesses) {
    if (!has_points(evaluator, &access->address))
      continue;
    gs_box box = {.access = (int)(access - evaluator->summary->accesses),
                  .kind = access->kind,
                  .combiner = access->combiner,
                  .width = access->size};
    box.unbounded = !evaluate_near(evaluator, &access->address.offset, &box.offset);
    box.certain = access->exact && !box.unbounded;
    ptrdiff_t first = arrlen(*boxes);
    arrput(*boxes, box);
    GS_EACH (term, access->address.terms)
      add_term(evaluator, term, boxes, first);
    for (ptrdiff_t i = first; i < arrlen(*boxes); i++)
      gs_box_simplify(&(*boxes)[i]);
  }
}

static double points_of(gs_evaluator *evaluator, int index) {
  const gs_shape *shape = &evaluator->summary->shapes[index];
  shape_facts *facts = &evaluator->facts[index];
  if (facts->has_point_count)
    return facts->points;
  GS_EACH (piece, shape->pieces) {
    gs_polytope polytope;
    load_piece(evaluator, shape, piece, &polytope);
    double points = gs_polytope_points(&polytope, assumed_trips);
    facts->points = GS_MAX(points, facts->points);
  }
  facts->has_point_count = true;
  return facts->points;
}

double gs_evaluator_instructions(gs_evaluator *evaluator, const gs_blocks *blocks) {
  choose_blocks(evaluator, blocks);
  double total = 0;
  GS_EACH (work, evaluator->summary->work) {
    double instructions = work->instructions;
    GS_EACH (term, work->runs.terms)
      instructions *= points_of(evaluator, term->shape);
    total += instructions;
  }
  return total;
}
