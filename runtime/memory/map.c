#include "runtime/memory/map.h"

#include "support/array.h"

#include <string.h>

enum { MOST_UNROLLED_PERIODS = 32, MOST_RUNS = 512 };

// A launch makes and drops hundreds of small maps, so their storage is used again.
enum { MOST_SPARES = 256, LARGEST_SPARE = 32 };
static gs_map spares[MOST_SPARES];
static int spare_count;

static const gs_label present = {.devices = 1};

typedef struct slice {
  const gs_run *at, *end;
} slice;

/// A range that lies within one run, or one gap. Pointing at the run is far faster than copying it.
typedef struct piece {
  int64_t begin, end;
  const gs_run *of;
} piece;

static const gs_run gap;

typedef struct operation {
  gs_rule *rule;
  int device;
  bool keeps_the_rest;
} operation;

static slice all_of(const gs_run *map) {
  return map ? (slice){map, map + arrlen(map)} : (slice){NULL, NULL};
}

static slice only(const gs_run *run) {
  return (slice){run, run + 1};
}

/// Drops the runs that are over at `begin`.
static inline slice from(slice runs, int64_t begin) {
  for (const gs_run *high = runs.end; runs.at != high && runs.at->end <= begin;) {
    const gs_run *middle = runs.at + (size_t)(high - runs.at) / 2;
    if (middle->end <= begin)
      runs.at = middle + 1;
    else
      high = middle;
  }
  return runs;
}

/// The run or the gap that starts at `begin`, cut short at `end`. No run may be over by `begin`.
static inline piece take(slice *runs, int64_t begin, int64_t end) {
  const gs_run *run = runs->at;
  if (run == runs->end || run->begin > begin)
    return (piece){begin, run == runs->end ? end : GS_MIN(run->begin, end), &gap};
  return (piece){begin, GS_MIN(run->end, end), runs->at++};
}

/// Loops over the runs and gaps from `first` up to `limit`.
#define EACH_PIECE(item, runs, first, limit)                                                       \
  slice item##_rest = from(runs, first);                                                           \
  for (piece item = {.end = (first)};                                                              \
       (item).end < (limit) && ((item) = take(&item##_rest, (item).end, limit), true);)

static inline gs_run *grow(gs_map *map, ptrdiff_t count) {
  if (!*map && spare_count > 0)
    *map = spares[--spare_count];
  return arraddnptr(*map, count);
}

/// Leaves the patterns, which now belong elsewhere.
static inline void free_storage(gs_map map) {
  GS_CLEAR(map);
  if (map && spare_count < MOST_SPARES && arrcap(map) <= LARGEST_SPARE)
    spares[spare_count++] = map;
  else
    arrfree(map);
}

void gs_map_free(gs_map *map) {
  GS_EACH (run, *map)
    if (run->pattern)
      gs_map_free(&run->pattern);
  free_storage(*map);
  *map = NULL;
}

gs_map gs_map_copy(const gs_run *map) {
  gs_map copy = NULL;
  if (arrlen(map) > 0)
    memcpy(grow(&copy, arrlen(map)), map, arrlenu(map) * sizeof *map);
  GS_EACH (run, copy)
    if (run->pattern)
      run->pattern = gs_map_copy(run->pattern);
  return copy;
}

static bool same_label(gs_label a, gs_label b) {
  return a.devices == b.devices && a.writer == b.writer && a.home == b.home;
}

static bool same_runs(slice a, slice b);

static bool same_filling(const gs_run *a, const gs_run *b) {
  return a->period == b->period && same_label(a->label, b->label) &&
         (!a->pattern || gs_map_equals(a->pattern, b->pattern));
}

static bool same_runs(slice a, slice b) {
  for (; a.at != a.end && b.at != b.end; a.at++, b.at++)
    if (a.at->begin != b.at->begin || a.at->end != b.at->end || !same_filling(a.at, b.at))
      return false;
  return a.at == a.end && b.at == b.end;
}

bool gs_map_equals(const gs_run *a, const gs_run *b) {
  return arrlen(a) == arrlen(b) && same_runs(all_of(a), all_of(b));
}

static void append(gs_map *map, gs_run *run);

static inline void append_plain(gs_map *map, int64_t begin, int64_t end, gs_label label) {
  if (same_label(label, gap.label))
    return;
  gs_run *last = arrlen(*map) > 0 ? &arrlast(*map) : NULL;
  if (last && (last->pattern || (last->end == begin && same_label(last->label, label))))
    append(map, &(gs_run){begin, end, label, 0, NULL});
  else
    *grow(map, 1) = (gs_run){begin, end, label, 0, NULL};
}

static void append_moved(gs_map *map, slice runs, int64_t shift, int64_t begin, int64_t end);

static gs_map moved_pattern(const gs_run *run, int64_t shift) {
  int64_t turn = shift ? shift % run->period : 0;
  if (turn == 0)
    return gs_map_copy(run->pattern);
  turn += turn < 0 ? run->period : 0;
  gs_map pattern = NULL;
  append_moved(&pattern, all_of(run->pattern), turn - run->period, 0, run->period);
  append_moved(&pattern, all_of(run->pattern), turn, 0, run->period);
  return pattern;
}

/// Appends what lies in [begin, end) of `runs` after they are moved by `shift`.
static void append_moved(gs_map *map, slice runs, int64_t shift, int64_t begin, int64_t end) {
  if (begin >= end)
    return;
  runs = from(runs, begin - shift);
  for (const gs_run *run = runs.at; run != runs.end && run->begin + shift < end; run++) {
    int64_t first = GS_MAX(run->begin + shift, begin), limit = GS_MIN(run->end + shift, end);
    if (run->pattern) {
      append(map, &(gs_run){first, limit, {0}, run->period, moved_pattern(run, shift)});
      continue;
    }
    append_plain(map, first, limit, run->label);
    // Plain runs that stood apart still do, so the next ones need no look at their neighbours.
    ptrdiff_t count = 0;
    while (run + count + 1 != runs.end && !run[count + 1].pattern &&
           run[count + 1].end + shift <= end)
      count++;
    if (count == 0 || arrlen(*map) == 0 || arrlast(*map).pattern)
      continue;
    for (gs_run *copy = grow(map, count); count > 0; count--, copy++, run++)
      *copy = (gs_run){run[1].begin + shift, run[1].end + shift, run[1].label, 0, NULL};
  }
}

/// Appends the copies of a run's pattern that lie in [begin, end).
static void append_unrolled(gs_map *map, const gs_run *run, int64_t begin, int64_t end) {
  for (int64_t start = begin - begin % run->period; start < end; start += run->period)
    append_moved(map, all_of(run->pattern), start, begin, end);
}

/// Whether the pattern of `run`, carried on through a short range, gives `expected` there.
static bool carries_on(const gs_run *run, int64_t begin, int64_t end, slice expected) {
  if (!run->pattern || end - begin > run->period)
    return false;
  // The first bytes nearly always tell.
  int64_t phase = begin % run->period;
  slice inner = from(all_of(run->pattern), phase), rest = expected;
  piece given = take(&inner, phase, run->period), wanted = take(&rest, begin, end);
  if (!given.of->pattern && !wanted.of->pattern) {
    int64_t given_end = GS_MIN(begin + (given.end - phase), end);
    if (!same_label(given.of->label, wanted.of->label) || given_end > wanted.end)
      return false;
    if (given_end == end)
      return true;
    if (given_end < wanted.end && given.end < run->period)
      return false;
  }
  gs_map unrolled = NULL;
  append_unrolled(&unrolled, run, begin, end);
  bool same = same_runs(all_of(unrolled), expected);
  gs_map_free(&unrolled);
  return same;
}

/// Makes `later` stand for `earlier` too, if it can. The caller then frees `earlier`.
static bool absorb(gs_run *later, gs_run *earlier) {
  if (carries_on(earlier, earlier->end, later->end, only(later))) {
    gs_run longer = *earlier;
    longer.end = later->end;
    earlier->pattern = later->pattern;
    *later = longer;
    return true;
  }
  bool joins = same_filling(earlier, later)
                   ? earlier->end == later->begin ||
                         carries_on(later, earlier->end, later->begin, all_of(NULL))
                   : carries_on(later, earlier->begin, later->begin, only(earlier));
  later->begin = joins ? earlier->begin : later->begin;
  return joins;
}

/// Takes the run's pattern. Keeps the map short: a run that repeats is longer than its period.
static void append(gs_map *map, gs_run *run) {
  gs_run *inner = run->pattern;
  if (arrlen(inner) == 1 && inner->end - inner->begin == run->period &&
      (!inner->pattern || run->period % inner->period == 0)) {
    *run = (gs_run){run->begin, run->end, inner->label, inner->period, inner->pattern};
    free_storage(inner);
  }
  if (arrlen(run->pattern) == 0 ? same_label(run->label, gap.label)
                                : run->end - run->begin <= run->period) {
    if (run->pattern)
      append_unrolled(map, run, run->begin, run->end);
    gs_map_free(&run->pattern);
    return;
  }
  while (arrlen(*map) > 0 && absorb(run, &arrlast(*map)))
    gs_map_free(&(*map)[--stbds_header(*map)->length].pattern);
  *grow(map, 1) = *run;
}

gs_map gs_set_of_range(int64_t begin, int64_t end) {
  gs_map set = NULL;
  if (begin < end)
    *grow(&set, 1) = (gs_run){begin, end, present, 0, NULL};
  return set;
}

gs_map gs_set_of_box(const gs_box *box, int64_t shift, int64_t size) {
  int64_t begin = box->offset + shift;
  if (box->rank == 0)
    return gs_set_of_range(GS_MAX(begin, 0), GS_MIN(begin + box->width, size));
  gs_map inner = gs_set_of_range(0, box->width), set = NULL;
  for (int i = 0; i < box->rank; i++) {
    gs_run rows = {0, gs_box_extent(box, i + 1), {0}, box->steps[i].stride, inner};
    inner = NULL;
    append(&inner, &rows);
  }
  append_moved(&set, all_of(inner), begin, 0, size);
  gs_map_free(&inner);
  return set;
}

/// Of a longer period and a shorter one, which is 0 for a run that does not repeat.
static int64_t common_period(int64_t longer, int64_t shorter) {
  int64_t product = 0;
  if (shorter == 0 || shorter == longer)
    return longer;
  return __builtin_mul_overflow(longer / gs_gcd(longer, shorter), shorter, &product) ? INT64_MAX
                                                                                     : product;
}

static bool is_in_set(const gs_run *run) {
  return run->pattern || run->label.devices;
}

/// False only if the run's pattern has nothing in [begin, end).
static bool may_reach(const gs_run *run, int64_t begin, int64_t end) {
  int64_t phase = begin % run->period;
  slice later = from(all_of(run->pattern), phase);
  int64_t next = later.at == later.end ? run->period + run->pattern->begin : later.at->begin;
  return next - phase < end - begin;
}

static bool pattern_may_matter(const gs_run *old, const gs_run *chosen, const operation *how);

/// False only if the operation neither changes nor selects any byte of `old` that is in `chosen`.
/// Most find the bytes as they should be, and this learns that without building a map.
static inline bool may_matter(piece old, const gs_run *chosen, const operation *how) {
  if (old.of->pattern)
    return pattern_may_matter(old.of, chosen, how);
  return (!chosen->pattern || may_reach(chosen, old.begin, old.end)) &&
         !same_label(how->rule(old.of->label, how->device),
                     (how->keeps_the_rest ? old.of : &gap)->label);
}

static bool pattern_may_matter(const gs_run *old, const gs_run *chosen, const operation *how) {
  gs_run whole = {0, old->period, present, 0, NULL};
  slice set = chosen->period == old->period ? all_of(chosen->pattern) : only(&whole);
  for (; set.at != set.end; set.at++) {
    EACH_PIECE (inner, all_of(old->pattern), set.at->begin, set.at->end)
      if (may_matter(inner, set.at, how))
        return true;
  }
  return false;
}

static void combine(gs_map *result, slice map, slice set, const operation *how);

/// What the run gives from `begin` to `end`, with its pattern laid out if that has this period.
/// The result may lie in `*whole`, or in `*rows`, which the caller frees.
static inline slice opened(const gs_run *run, int64_t begin, int64_t end, int64_t period,
                           gs_run *whole, gs_map *rows) {
  if (run->period != period) {
    *whole = (gs_run){begin, end, run->label, run->period, run->pattern};
    return only(whole);
  }
  if (begin == 0 && end == period)
    return all_of(run->pattern);
  append_unrolled(rows, run, begin, end);
  return all_of(*rows);
}

/// `chosen` covers `old`, and at least one repeats.
static void combine_repeating(gs_map *result, int64_t begin, int64_t end, const gs_run *old,
                              const gs_run *chosen, const operation *how) {
  int64_t longer = GS_MAX(old->period, chosen->period);
  gs_run repeated = {
      begin, end, {0}, common_period(longer, GS_MIN(old->period, chosen->period)), NULL};
  bool repeats = repeated.period < end - begin;
  if (repeats) {
    begin = 0;
    end = repeated.period;
  }
  gs_run whole[2];
  gs_map rows[2] = {NULL, NULL};
  combine(repeats ? &repeated.pattern : result, opened(old, begin, end, longer, whole, rows),
          opened(chosen, begin, end, longer, whole + 1, rows + 1), how);
  for (int i = 0; i < 2; i++)
    if (rows[i])
      gs_map_free(&rows[i]);
  if (repeats)
    append(result, &repeated);
}

/// Appends the result for the range of one run of a set.
static void combine_run(gs_map *result, slice map, const gs_run *chosen, const operation *how) {
  EACH_PIECE (old, map, chosen->begin, chosen->end) {
    if (!old.of->pattern && !chosen->pattern)
      append_plain(result, old.begin, old.end, how->rule(old.of->label, how->device));
    else if (may_matter(old, chosen, how))
      combine_repeating(result, old.begin, old.end, old.of, chosen, how);
    else if (how->keeps_the_rest && old.of != &gap)
      append_moved(result, only(old.of), 0, old.begin, old.end);
  }
}

static void combine(gs_map *result, slice map, slice set, const operation *how) {
  int64_t done = 0;
  for (; set.at != set.end; set.at++) {
    if (!is_in_set(set.at))
      continue;
    if (how->keeps_the_rest)
      append_moved(result, map, 0, done, set.at->begin);
    combine_run(result, map, set.at, how);
    done = set.at->end;
  }
  if (how->keeps_the_rest)
    append_moved(result, map, 0, done, INT64_MAX);
}

/// Puts `fresh` in place of `count` runs, whose patterns are gone.
static void splice(gs_map *map, ptrdiff_t first, ptrdiff_t count, gs_map fresh) {
  ptrdiff_t growth = arrlen(fresh) - count;
  if (!*map || count == arrlen(*map)) {
    free_storage(*map);
    *map = fresh;
    return;
  }
  if (growth > 0)
    arrinsn(*map, first, growth);
  else if (growth < 0)
    arrdeln(*map, first, -growth);
  if (fresh)
    memcpy(*map + first, fresh, arrlenu(fresh) * sizeof *fresh);
  free_storage(fresh);
}

/// Rebuilds the runs that `chosen` overlaps, and a neighbour on each side, which they may join.
static void rebuild(gs_map *map, const gs_run *chosen, const operation *how) {
  slice runs = from(all_of(*map), chosen->begin);
  ptrdiff_t first = *map ? runs.at - *map : 0, end = first;
  while (end < arrlen(*map) && (*map)[end].begin < chosen->end)
    end++;
  gs_map fresh = NULL;
  if (first > 0)
    *grow(&fresh, 1) = (*map)[first - 1];
  runs.end = end > first ? runs.at + (end - first) : runs.at;
  combine(&fresh, runs, only(chosen), how);
  for (ptrdiff_t i = first; i < end; i++)
    if ((*map)[i].pattern)
      gs_map_free(&(*map)[i].pattern);
  if (end < arrlen(*map))
    append(&fresh, &(*map)[end++]);
  first -= first > 0;
  splice(map, first, end - first, fresh);
}

void gs_map_update(gs_map *map, const gs_run *set, gs_rule *rule, int device) {
  const operation how = {rule, device, true};
  GS_EACH (run, set) {
    gs_run changed = {run->end, run->begin, run->label, run->period, run->pattern};
    EACH_PIECE (old, all_of(*map), run->begin, run->end)
      if (may_matter(old, run, &how)) {
        changed.begin = GS_MIN(changed.begin, old.begin);
        changed.end = old.end;
      }
    if (changed.begin < changed.end)
      rebuild(map, &changed, &how);
  }
}

gs_map gs_map_select(const gs_run *map, const gs_run *set, gs_rule *rule, int device) {
  gs_map result = NULL;
  combine(&result, all_of(map), all_of(set), &(operation){rule, device, false});
  return result;
}

bool gs_map_has(const gs_run *map, const gs_run *set, gs_rule *rule, int device) {
  gs_map found = gs_map_select(map, set, rule, device);
  bool any = arrlen(found) > 0;
  gs_map_free(&found);
  return any;
}

bool gs_map_repeats(const gs_run *map) {
  GS_EACH (run, map)
    if (run->pattern)
      return true;
  return false;
}

/// Both repeat.
static bool runs_clash(gs_run a, gs_run b) {
  if (a.period < b.period)
    return runs_clash(b, a);
  int64_t overlap = GS_MIN(a.end, b.end) - GS_MAX(a.begin, b.begin);
  if (overlap <= 0)
    return false;
  if (GS_MIN(overlap, common_period(a.period, b.period)) / a.period > MOST_UNROLLED_PERIODS)
    return true;
  b.begin = 0;
  b.end = a.period;
  GS_EACH (inner, a.pattern)
    if (inner->pattern && runs_clash(*inner, b))
      return true;
  return false;
}

// What lies between the set's runs costs an operation nothing, so it does not count.
bool gs_map_clashes(const gs_run *map, const gs_run *set) {
  slice runs = all_of(map);
  const gs_run *counted = NULL;
  ptrdiff_t size = 0;
  GS_EACH (other, set) {
    bool is_flat = !gs_map_repeats(other->pattern);
    runs = from(runs, other->begin);
    for (const gs_run *run = runs.at; run != runs.end && run->begin < other->end; counted = run++) {
      if (run != counted && (size += 1 + arrlen(run->pattern)) > MOST_RUNS)
        return true;
      if (run->pattern && other->pattern && !(is_flat && run->period == other->period) &&
          runs_clash(*run, *other))
        return true;
    }
  }
  return false;
}

void gs_set_make_solid(gs_map *set) {
  gs_map solid = NULL;
  GS_EACH (run, *set)
    append_plain(&solid, run->begin, run->end, present);
  gs_map_free(set);
  *set = solid;
}

gs_label gs_keep(gs_label old, int device) {
  (void)device;
  return old;
}

gs_label gs_erase(gs_label old, int device) {
  (void)old;
  (void)device;
  return (gs_label){0};
}

gs_label gs_add_device(gs_label old, int device) {
  old.devices |= (uint64_t)1 << device;
  return old;
}
