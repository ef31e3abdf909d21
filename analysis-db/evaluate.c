#include "analysis-db/evaluate.h"

#include "support/array.h"

#include <string.h>

// Wide enough that no product of two 64-bit values overflows.
__extension__ typedef __int128 wide;

// No allocation is this large, and sums of GS_MAX_RANK such distances still fit in 64 bits.
static const int64_t farthest = (int64_t)1 << 56;
// What a loop with no known bound is taken to run.
static const double assumed_trips = 16;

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
}

gs_blocks gs_evaluator_whole_grid(const gs_evaluator *evaluator) {
  gs_blocks blocks = {0};
  for (int axis = 0; axis < 3; axis++)
    blocks.last[axis] = (uint32_t)evaluator->variables[GS_GRID_DIM + axis] - 1;
  return blocks;
}

static void choose_blocks(gs_evaluator *evaluator, const gs_blocks *blocks) {
  for (int axis = 0; axis < 3; axis++) {
    int64_t *variables = evaluator->variables + axis;
    variables[GS_FIRST_BLOCK] = blocks->first[axis];
    variables[GS_LAST_BLOCK] = blocks->last[axis];
    variables[GS_FIRST_THREAD] = variables[GS_FIRST_BLOCK] * variables[GS_BLOCK_DIM];
    variables[GS_LAST_THREAD] = (variables[GS_LAST_BLOCK] + 1) * variables[GS_BLOCK_DIM] - 1;
  }
}

static void choose_whole_grid(gs_evaluator *evaluator) {
  gs_blocks blocks = gs_evaluator_whole_grid(evaluator);
  choose_blocks(evaluator, &blocks);
}

/// False if the expression is absent or overflows.
static bool evaluate(const gs_evaluator *evaluator, const gs_expression *expression,
                     int64_t *value) {
  bool overflow = false;
  *value = gs_expression_value(expression, evaluator->variables, &overflow);
  return expression->text && !overflow;
}

/// A piece with numbers for its bounds.
typedef struct span {
  bool empty;
  bool exact;
  bool has_min[GS_MAX_RANK], has_max[GS_MAX_RANK];
  int64_t min[GS_MAX_RANK], max[GS_MAX_RANK];
} span;

static span evaluate_piece(const gs_evaluator *evaluator, const gs_piece *piece, int rank) {
  span result = {0};
  int64_t flag = 0;
  if (!evaluate(evaluator, &piece->when, &flag))
    return result;
  result.empty = !flag;
  result.exact = evaluate(evaluator, &piece->exact, &flag) && flag;
  for (int i = 0; !result.empty && i < rank; i++) {
    result.has_min[i] = evaluate(evaluator, &piece->min[i], &result.min[i]);
    result.has_max[i] = evaluate(evaluator, &piece->max[i], &result.max[i]);
    result.empty = result.has_min[i] && result.has_max[i] && result.min[i] > result.max[i];
  }
  return result;
}

static bool is_never_negative(const gs_evaluator *evaluator, const gs_sum *sum, int rank,
                              const span *bounds) {
  int64_t value = 0;
  if (!evaluate(evaluator, &sum->offset, &value))
    return false;
  wide least = value;
  for (int i = 0; i < rank; i++) {
    if (!evaluate(evaluator, &sum->strides[i], &value))
      return false;
    if (value != 0 && !(value > 0 ? bounds->has_min[i] : bounds->has_max[i]))
      return false;
    if (__builtin_add_overflow(least, (wide)value * (value > 0 ? bounds->min[i] : bounds->max[i]),
                               &least))
      return false;
  }
  return least >= 0;
}

int gs_evaluator_wrapping_line(gs_evaluator *evaluator) {
  if (evaluator->overflow)
    return evaluator->summary->line;
  choose_whole_grid(evaluator);
  GS_EACH (check, evaluator->summary->checks) {
    const gs_shape *shape = &evaluator->summary->shapes[check->value.shape];
    GS_EACH (piece, shape->pieces) {
      span bounds = evaluate_piece(evaluator, piece, shape->rank);
      if (!bounds.empty && !is_never_negative(evaluator, &check->value, shape->rank, &bounds))
        return check->line < 0 ? 0 : check->line;
    }
  }
  return -1;
}

static bool is_near(wide distance) {
  return distance > -farthest && distance < farthest;
}

/// Gives `box` its geometry. False if it has no finite one.
static bool place_box(const gs_evaluator *evaluator, const gs_sum *address, int rank,
                      const span *bounds, gs_box *box) {
  if (!evaluate(evaluator, &address->offset, &box->offset) || !is_near(box->offset))
    return false;
  for (int i = 0; i < rank; i++) {
    int64_t stride = 0;
    if (!evaluate(evaluator, &address->strides[i], &stride) || !is_near(stride))
      return false;
    if (stride == 0)
      continue;
    wide from = (wide)stride * bounds->min[i], to = (wide)stride * bounds->max[i];
    if (!bounds->has_min[i] || !bounds->has_max[i] || !is_near(from) || !is_near(to))
      return false;
    box->offset += (int64_t)(stride > 0 ? from : to);
    box->steps[box->rank++] =
        (gs_step){stride > 0 ? stride : -stride, bounds->max[i] - bounds->min[i] + 1};
  }
  gs_box_simplify(box);
  return true;
}

static void add_boxes(const gs_evaluator *evaluator, int shape, const span *bounds,
                      gs_box **boxes) {
  const gs_summary *summary = evaluator->summary;
  GS_EACH (access, summary->accesses) {
    if (access->address.shape != shape)
      continue;
    gs_box box = {.pointer = access->pointer, .kind = access->kind, .width = access->size};
    box.unbounded =
        !place_box(evaluator, &access->address, summary->shapes[shape].rank, bounds, &box);
    box.certain = bounds->exact && !box.unbounded;
    arrput(*boxes, box);
  }
}

static bool is_accessed(const gs_summary *summary, int shape) {
  GS_EACH (access, summary->accesses)
    if (access->address.shape == shape)
      return true;
  return false;
}

void gs_evaluator_footprint(gs_evaluator *evaluator, const gs_blocks *blocks, gs_box **boxes) {
  choose_blocks(evaluator, blocks);
  const gs_summary *summary = evaluator->summary;
  for (int shape = 0; shape < arrlen(summary->shapes); shape++) {
    if (!is_accessed(summary, shape))
      continue;
    GS_EACH (piece, summary->shapes[shape].pieces) {
      span bounds = evaluate_piece(evaluator, piece, summary->shapes[shape].rank);
      if (!bounds.empty)
        add_boxes(evaluator, shape, &bounds, boxes);
    }
  }
}

static double largest_piece(const gs_evaluator *evaluator, const gs_shape *shape) {
  double largest = 0;
  GS_EACH (piece, shape->pieces) {
    span bounds = evaluate_piece(evaluator, piece, shape->rank);
    double points = !bounds.empty;
    for (int i = 0; i < shape->rank; i++)
      points *= bounds.has_min[i] && bounds.has_max[i]
                    ? (double)bounds.max[i] - (double)bounds.min[i] + 1
                    : assumed_trips;
    largest = points > largest ? points : largest;
  }
  return largest;
}

double gs_evaluator_instructions(gs_evaluator *evaluator) {
  choose_whole_grid(evaluator);
  double total = 0;
  GS_EACH (work, evaluator->summary->work)
    total +=
        work->instructions * largest_piece(evaluator, &evaluator->summary->shapes[work->shape]);
  for (int axis = 0; axis < 3; axis++)
    total *= (double)(evaluator->variables[GS_LAST_THREAD + axis] + 1);
  return total;
}
