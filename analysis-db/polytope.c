// Each step here keeps the set of the form's values as it is, or clears `exact`.
#include "analysis-db/polytope.h"

#include "support/array.h"

#include <stdlib.h>
#include <string.h>

// Bounds can creep by one a round.
enum { MOST_ROUNDS = 12 };

static const gs_interval everything = {-GS_INFINITY, GS_INFINITY}, zero = {0, 0};

#define EACH_SUBSCRIPT(i, polytope) for (int i = 0; (i) < (polytope)->rank; (i)++)
#define EACH_CONSTRAINT(row, polytope)                                                             \
  for (gs_constraint *row = (polytope)->constraints;                                               \
       (row) < (polytope)->constraints + (polytope)->constraint_count; (row)++)

gs_interval gs_interval_add(gs_interval sum, int64_t factor, gs_interval interval) {
  if (factor == 0)
    return sum;
  if (factor < 0)
    interval = (gs_interval){-interval.max, -interval.min};
  bool has_min = sum.min > -GS_INFINITY && interval.min > -GS_INFINITY;
  bool has_max = sum.max < GS_INFINITY && interval.max < GS_INFINITY;
  return (gs_interval){has_min ? sum.min + llabs(factor) * interval.min : -GS_INFINITY,
                       has_max ? sum.max + llabs(factor) * interval.max : GS_INFINITY};
}

static gs_wide floor_divide(gs_wide a, int64_t divisor) {
  return divisor == 1 || a == GS_INFINITY ? a : a / divisor - (a % divisor < 0);
}

/// The integers that `factor` multiplies into `products`.
static inline gs_interval divide(gs_interval products, int64_t factor) {
  if (factor < 0)
    products = (gs_interval){-products.max, -products.min};
  return (gs_interval){-floor_divide(-products.min, llabs(factor)),
                       floor_divide(products.max, llabs(factor))};
}

static gs_interval intersect(gs_interval a, gs_interval b) {
  return (gs_interval){GS_MAX(a.min, b.min), GS_MIN(a.max, b.max)};
}

static bool are_equal(gs_interval a, gs_interval b) {
  return a.min == b.min && a.max == b.max;
}

/// Keeps finite bounds within 64 bits.
static void set_bounds(gs_polytope *polytope, int index, gs_interval bounds) {
  gs_interval held = {bounds.min < -INT64_MAX ? -GS_INFINITY : GS_MIN(bounds.min, INT64_MAX),
                      bounds.max > INT64_MAX ? GS_INFINITY : GS_MAX(bounds.max, -INT64_MAX)};
  polytope->exact &= are_equal(held, bounds);
  polytope->bounds[index] = held;
}

static gs_interval range_without(const gs_polytope *polytope, const int64_t *factors, int index) {
  gs_interval sum = zero;
  EACH_SUBSCRIPT (i, polytope)
    sum = gs_interval_add(sum, i == index ? 0 : factors[i], polytope->bounds[i]);
  return sum;
}

gs_interval gs_polytope_range(const gs_polytope *polytope, const int64_t *factors) {
  return range_without(polytope, factors, -1);
}

/// The sums that are allowed whatever value of `rest` is added.
static gs_interval allowed_with_all(gs_interval allowed, gs_interval rest) {
  if ((allowed.min > -GS_INFINITY && rest.min == -GS_INFINITY) ||
      (allowed.max < GS_INFINITY && rest.max == GS_INFINITY))
    return (gs_interval){1, 0};
  return (gs_interval){allowed.min == -GS_INFINITY ? allowed.min : allowed.min - rest.min,
                       allowed.max == GS_INFINITY ? allowed.max : allowed.max - rest.max};
}

gs_interval gs_polytope_safe_values(const gs_polytope *polytope, int constraint, int index) {
  const gs_constraint *row = &polytope->constraints[constraint];
  gs_interval rest = range_without(polytope, row->factors, index);
  return intersect(divide(allowed_with_all(row->allowed, rest), row->factors[index]),
                   polytope->bounds[index]);
}

void gs_polytope_init(gs_polytope *polytope, int rank, const int64_t *strides) {
  polytope->rank = rank;
  polytope->exact = true;
  polytope->offset = 0;
  polytope->constraint_count = 0;
  EACH_SUBSCRIPT (i, polytope) {
    polytope->strides[i] = strides[i];
    polytope->bounds[i] = everything;
  }
}

void gs_polytope_require(gs_polytope *polytope, const int64_t *factors, int64_t constant) {
  gs_interval allowed = {-(gs_wide)constant, GS_INFINITY};
  int used = 0, last = 0;
  bool fits = true;
  EACH_SUBSCRIPT (i, polytope) {
    fits &= gs_is_near(factors[i]);
    used += factors[i] != 0;
    last = factors[i] ? i : last;
  }
  if (fits && used == 1) {
    polytope->bounds[last] = intersect(polytope->bounds[last], divide(allowed, factors[last]));
  } else if (fits && polytope->constraint_count < GS_MAX_CONSTRAINTS) {
    gs_constraint *row = &polytope->constraints[polytope->constraint_count++];
    *row = (gs_constraint){.allowed = allowed};
    memcpy(row->factors, factors, polytope->rank * sizeof *factors);
  } else {
    polytope->exact = false;
  }
}

void gs_polytope_drop(gs_polytope *polytope, int constraint) {
  polytope->constraints[constraint] = polytope->constraints[--polytope->constraint_count];
}

/// Takes a subscript out of every constraint, which then holds if any of its values makes it hold.
static void absorb(gs_polytope *polytope, int index) {
  EACH_CONSTRAINT (row, polytope) {
    row->allowed = gs_interval_add(row->allowed, -row->factors[index], polytope->bounds[index]);
    row->factors[index] = 0;
  }
  polytope->strides[index] = 0;
  polytope->bounds[index] = zero;
}

/// In `x + n*a - n*b` between 0 and n - 1, with x a remainder of n, x decides nothing.
static void drop_small_term(const gs_polytope *polytope, gs_constraint *row, int index) {
  int64_t unit = 0;
  EACH_SUBSCRIPT (i, polytope)
    unit = i == index ? unit : gs_gcd(unit, row->factors[i]);
  if (unit <= 1 || gs_interval_count(polytope->bounds[index]) > unit)
    return;
  gs_interval term = gs_interval_add(zero, row->factors[index], polytope->bounds[index]);
  gs_interval with_some = gs_interval_add(row->allowed, -1, term);
  if (are_equal(divide(with_some, unit), divide(allowed_with_all(row->allowed, term), unit))) {
    row->allowed = with_some;
    row->factors[index] = 0;
  }
}

/// Makes the factors coprime, with the first one positive.
static void normalise(const gs_polytope *polytope, gs_constraint *row) {
  int64_t unit = 0, first = 0;
  EACH_SUBSCRIPT (i, polytope)
    if (row->factors[i])
      drop_small_term(polytope, row, i);
  EACH_SUBSCRIPT (i, polytope) {
    unit = gs_gcd(unit, row->factors[i]);
    first = first ? first : row->factors[i];
  }
  unit = first < 0 ? -unit : unit;
  if (unit == 0 || unit == 1)
    return;
  row->allowed = divide(row->allowed, unit);
  EACH_SUBSCRIPT (i, polytope)
    row->factors[i] /= unit;
}

static void merge_parallel_constraints(gs_polytope *polytope) {
  gs_constraint *rows = polytope->constraints;
  for (int a = 0; a < polytope->constraint_count; a++)
    for (int b = polytope->constraint_count - 1; b > a; b--)
      if (memcmp(rows[a].factors, rows[b].factors, sizeof rows[a].factors) == 0) {
        rows[a].allowed = intersect(rows[a].allowed, rows[b].allowed);
        gs_polytope_drop(polytope, b);
      }
}

/// False if the constraint cannot hold.
static bool narrow_bounds(gs_polytope *polytope, gs_constraint *row, bool *changed) {
  EACH_SUBSCRIPT (i, polytope) {
    if (row->factors[i] == 0)
      continue;
    gs_interval old = polytope->bounds[i], rest = range_without(polytope, row->factors, i);
    gs_interval bounds =
        intersect(old, divide(gs_interval_add(row->allowed, -1, rest), row->factors[i]));
    if (bounds.min > bounds.max)
      return false;
    set_bounds(polytope, i, bounds);
    *changed |= !are_equal(polytope->bounds[i], old);
  }
  return gs_interval_count(intersect(gs_polytope_range(polytope, row->factors), row->allowed)) > 0;
}

static void drop_what_the_bounds_imply(gs_polytope *polytope) {
  for (int r = polytope->constraint_count - 1; r >= 0; r--) {
    gs_constraint *row = &polytope->constraints[r];
    gs_interval range = gs_polytope_range(polytope, row->factors);
    row->allowed.min = range.min >= row->allowed.min ? -GS_INFINITY : row->allowed.min;
    row->allowed.max = range.max <= row->allowed.max ? GS_INFINITY : row->allowed.max;
    if (are_equal(row->allowed, everything))
      gs_polytope_drop(polytope, r);
  }
}

/// A subscript that the form ignores can go if it leaves no holes in its one constraint, or if the
/// same end of its range suits all its constraints.
static bool eliminate(gs_polytope *polytope, int index) {
  int uses = 0;
  bool covers = true, capped = false, floored = false;
  EACH_CONSTRAINT (row, polytope) {
    int64_t factor = row->factors[index];
    if (factor == 0)
      continue;
    gs_interval allowed = gs_interval_add(zero, factor > 0 ? 1 : -1, row->allowed);
    uses++;
    covers &= gs_interval_count(allowed) >= llabs(factor);
    floored |= allowed.min > -GS_INFINITY;
    capped |= allowed.max < GS_INFINITY;
  }
  if (polytope->strides[index] || uses == 0 || ((uses > 1 || !covers) && capped && floored))
    return false;
  absorb(polytope, index);
  return true;
}

/// Two subscripts that occur only as `a + m*b`, where a fills the steps of b, become one.
static bool fuse(gs_polytope *polytope, int a, int b) {
  int64_t multiple = 0;
  EACH_CONSTRAINT (row, polytope)
    multiple = row->factors[a] ? row->factors[b] / row->factors[a] : multiple;
  bool aligned = multiple != 0 && llabs(multiple) <= gs_interval_count(polytope->bounds[a]) &&
                 (gs_wide)multiple * polytope->strides[a] == polytope->strides[b];
  EACH_CONSTRAINT (row, polytope)
    aligned &= (gs_wide)multiple * row->factors[a] == row->factors[b];
  if (!aligned)
    return false;
  set_bounds(polytope, a, gs_interval_add(polytope->bounds[a], multiple, polytope->bounds[b]));
  polytope->bounds[b] = zero;
  absorb(polytope, b);
  return true;
}

static bool remove_a_subscript(gs_polytope *polytope) {
  EACH_SUBSCRIPT (a, polytope) {
    if (eliminate(polytope, a))
      return true;
    EACH_SUBSCRIPT (b, polytope)
      if (a != b && fuse(polytope, a, b))
        return true;
  }
  return false;
}

/// False if a subscript has no value.
static bool absorb_constants(gs_polytope *polytope) {
  EACH_SUBSCRIPT (i, polytope) {
    gs_wide count = gs_interval_count(polytope->bounds[i]);
    if (count == 0)
      return false;
    if (count == 1) {
      polytope->offset += polytope->strides[i] * polytope->bounds[i].min;
      absorb(polytope, i);
    }
  }
  return true;
}

bool gs_polytope_simplify(gs_polytope *polytope) {
  for (int round = 0; absorb_constants(polytope); round++) {
    if (polytope->constraint_count == 0 || round == MOST_ROUNDS)
      return true;
    bool changed = false;
    EACH_CONSTRAINT (row, polytope)
      normalise(polytope, row);
    merge_parallel_constraints(polytope);
    EACH_CONSTRAINT (row, polytope)
      if (!narrow_bounds(polytope, row, &changed))
        return false;
    drop_what_the_bounds_imply(polytope);
    if (!changed && !remove_a_subscript(polytope))
      return true;
  }
  return false;
}

/// Rewrites a form for the new subscript that gs_polytope_pivot brings in.
static bool substitute(int64_t *form, int rank, const int64_t *sum, int index) {
  int64_t scale = form[index] * sum[index];
  bool fits = true;
  for (int i = 0; i < rank; i++) {
    gs_wide factor = i == index ? scale : form[i] - (gs_wide)scale * sum[i];
    fits &= gs_is_near(factor);
    form[i] = (int64_t)factor;
  }
  return fits;
}

bool gs_polytope_pivot(gs_polytope *polytope, int constraint, int index) {
  gs_polytope result = *polytope;
  const gs_constraint *sum = &polytope->constraints[constraint];
  result.constraints[constraint] = (gs_constraint){.allowed = polytope->bounds[index]};
  result.constraints[constraint].factors[index] = 1;
  set_bounds(&result, index, sum->allowed);
  bool fits = substitute(result.strides, result.rank, sum->factors, index);
  EACH_CONSTRAINT (row, &result)
    fits &= substitute(row->factors, result.rank, sum->factors, index);
  if (fits)
    *polytope = result;
  return fits;
}
