#include "runtime/memory/map.h"

#include "support/array.h"

enum { MOST_UNROLLED_PERIODS = 32, MOST_RUNS = 512 };

static const gs_label present = {.devices = 1};

typedef struct slice {
  const gs_run *at, *end;
} slice;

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

void gs_map_free(gs_map *map) {
  GS_EACH (run, *map)
    gs_map_free(&run->pattern);
  arrfree(*map);
}

gs_map gs_map_copy(const gs_run *map) {
  gs_map copy = NULL;
  GS_EACH (run, map) {
    arrput(copy, *run);
    arrlast(copy).pattern = gs_map_copy(run->pattern);
  }
  return copy;
}

static bool same_label(gs_label a, gs_label b) {
  return a.devices == b.devices && a.writer == b.writer && a.home == b.home;
}

static bool same_runs(slice a, slice b);

static bool same_filling(const gs_run *a, const gs_run *b) {
  return a->period == b->period && same_label(a->label, b->label) &&
         gs_map_equals(a->pattern, b->pattern);
}

static bool same_runs(slice a, slice b) {
  for (; a.at != a.end && b.at != b.end; a.at++, b.at++)
    if (a.at->begin != b.at->begin || a.at->end != b.at->end || !same_filling(a.at, b.at))
      return false;
  return a.at == a.end && b.at == b.end;
}

bool gs_map_equals(const gs_run *a, const gs_run *b) {
  return same_runs(all_of(a), all_of(b));
}

static void append(gs_map *map, gs_run run);

/// Appends what lies in [begin, end) of `runs` after they are moved by `shift`.
static void append_moved(gs_map *map, slice runs, int64_t shift, int64_t begin, int64_t end) {
  for (const gs_run *run = runs.at; run != runs.end; run++) {
    gs_run moved = {GS_MAX(run->begin + shift, begin), GS_MIN(run->end + shift, end), run->label,
                    run->period, NULL};
    if (moved.begin >= moved.end)
      continue;
    if (run->pattern) {
      int64_t turn = (shift % run->period + run->period) % run->period;
      append_moved(&moved.pattern, all_of(run->pattern), turn - run->period, 0, run->period);
      append_moved(&moved.pattern, all_of(run->pattern), turn, 0, run->period);
    }
    append(map, moved);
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
static void append(gs_map *map, gs_run run) {
  if (arrlen(run.pattern) == 1 && run.pattern->end - run.pattern->begin == run.period &&
      run.period % GS_MAX(run.pattern->period, 1) == 0) {
    gs_run inner = arrpop(run.pattern);
    arrfree(run.pattern);
    run = (gs_run){run.begin, run.end, inner.label, inner.period, inner.pattern};
  }
  if (arrlen(run.pattern) == 0 ? same_label(run.label, (gs_label){0})
                               : run.end - run.begin <= run.period) {
    if (run.pattern)
      append_unrolled(map, &run, run.begin, run.end);
    gs_map_free(&run.pattern);
    return;
  }
  while (arrlen(*map) > 0 && absorb(&run, &arrlast(*map)))
    gs_map_free(&(*map)[--stbds_header(*map)->length].pattern);
  arrput(*map, run);
}

gs_map gs_set_of_range(int64_t begin, int64_t end) {
  gs_map set = NULL;
  if (begin < end)
    arrput(set, ((gs_run){begin, end, present, 0, NULL}));
  return set;
}

gs_map gs_set_of_box(const gs_box *box, int64_t shift, int64_t size) {
  gs_map inner = gs_set_of_range(0, box->width), set = NULL;
  for (int i = 0; i < box->rank; i++) {
    gs_run rows = {0, gs_box_extent(box, i + 1), {0}, box->steps[i].stride, inner};
    inner = NULL;
    append(&inner, rows);
  }
  append_moved(&set, all_of(inner), box->offset + shift, 0, size);
  gs_map_free(&inner);
  return set;
}

/// Of a longer period and a shorter one, which is 0 for a run that does not repeat.
static int64_t common_period(int64_t longer, int64_t shorter) {
  int64_t product = 0;
  if (shorter == 0)
    return longer;
  return __builtin_mul_overflow(longer / gs_gcd(longer, shorter), shorter, &product) ? INT64_MAX
                                                                                     : product;
}

static void combine(gs_map *result, slice map, slice set, const operation *how);

/// The two runs have the same ends, and at least one repeats.
static void combine_repeating(gs_map *result, gs_run old, gs_run set, const operation *how) {
  gs_run *longer = old.period >= set.period ? &old : &set;
  gs_run repeated = {old.begin, old.end, {0}, 0, NULL};
  repeated.period = common_period(longer->period, GS_MIN(old.period, set.period));
  bool repeats = repeated.period < old.end - old.begin;
  if (repeats) {
    old.begin = set.begin = 0;
    old.end = set.end = repeated.period;
  }
  gs_map unrolled = NULL;
  append_unrolled(&unrolled, longer, old.begin, old.end);
  combine(repeats ? &repeated.pattern : result, longer == &old ? all_of(unrolled) : only(&old),
          longer == &set ? all_of(unrolled) : only(&set), how);
  gs_map_free(&unrolled);
  if (repeats)
    append(result, repeated);
}

/// The run or the gap that starts at `begin`, without the runs that are over by then.
static gs_run take(slice *runs, int64_t begin) {
  while (runs->at != runs->end && runs->at->end <= begin)
    runs->at++;
  if (runs->at == runs->end || runs->at->begin > begin)
    return (gs_run){.begin = begin, .end = runs->at == runs->end ? INT64_MAX : runs->at->begin};
  gs_run run = *runs->at;
  run.begin = begin;
  return run;
}

static void combine(gs_map *result, slice map, slice set, const operation *how) {
  for (int64_t begin = 0;;) {
    gs_run old = take(&map, begin), chosen = take(&set, begin);
    begin = old.end = chosen.end = GS_MIN(old.end, chosen.end);
    if (begin == INT64_MAX)
      return;
    if (!chosen.pattern && !chosen.label.devices) {
      if (how->keeps_the_rest) {
        old.pattern = gs_map_copy(old.pattern);
        append(result, old);
      }
    } else if (old.pattern || chosen.pattern) {
      combine_repeating(result, old, chosen, how);
    } else {
      old.label = how->rule(old.label, how->device);
      append(result, old);
    }
  }
}

/// The runs that overlap the hull of `set`, and `margin` more on each side.
static slice near(const gs_run *map, const gs_run *set, int margin) {
  if (!map || arrlen(set) == 0)
    return (slice){map, map};
  ptrdiff_t first = GS_FIRST_WHERE(map, run, run->end > set->begin);
  ptrdiff_t end = GS_FIRST_WHERE(map, run, run->begin >= arrlast(set).end);
  return (slice){map + GS_MAX(first - margin, 0), map + GS_MIN(end + margin, arrlen(map))};
}

void gs_map_update(gs_map *map, const gs_run *set, gs_rule *rule, int device) {
  slice old = near(*map, set, 1);
  gs_map fresh = NULL;
  combine(&fresh, old, all_of(set), &(operation){rule, device, true});
  if (!*map) {
    *map = fresh;
    return;
  }
  ptrdiff_t first = old.at - *map, count = old.end - old.at;
  for (ptrdiff_t i = first; i < first + count; i++)
    gs_map_free(&(*map)[i].pattern);
  if (arrlen(fresh) < count)
    arrdeln(*map, first, count - arrlen(fresh));
  for (; count < arrlen(fresh); count++)
    arrins(*map, first, *fresh);
  for (ptrdiff_t i = 0; i < arrlen(fresh); i++)
    (*map)[first + i] = fresh[i];
  arrfree(fresh);
  if (arrlen(*map) == 0)
    arrfree(*map);
}

gs_map gs_map_select(const gs_run *map, const gs_run *set, gs_rule *rule, int device) {
  gs_map result = NULL;
  combine(&result, near(map, set, 0), all_of(set), &(operation){rule, device, false});
  return result;
}

bool gs_map_has(const gs_run *map, const gs_run *set, gs_rule *rule, int device) {
  gs_map found = gs_map_select(map, set, rule, device);
  bool any = arrlen(found) > 0;
  gs_map_free(&found);
  return any;
}

static bool runs_clash(gs_run a, gs_run b) {
  if (a.period < b.period)
    return runs_clash(b, a);
  int64_t overlap = GS_MIN(a.end, b.end) - GS_MAX(a.begin, b.begin);
  if (!b.pattern || overlap <= 0)
    return false;
  if (GS_MIN(overlap, common_period(a.period, b.period)) / a.period > MOST_UNROLLED_PERIODS)
    return true;
  b.begin = 0;
  b.end = a.period;
  GS_EACH (inner, a.pattern)
    if (runs_clash(*inner, b))
      return true;
  return false;
}

bool gs_map_clashes(const gs_run *map, const gs_run *set) {
  slice runs = near(map, set, 0);
  ptrdiff_t size = 0;
  for (const gs_run *run = runs.at; run != runs.end; run++) {
    if ((size += 1 + arrlen(run->pattern)) > MOST_RUNS)
      return true;
    GS_EACH (other, set)
      if (runs_clash(*run, *other))
        return true;
  }
  return false;
}

void gs_set_make_solid(gs_map *set) {
  gs_map solid = NULL;
  GS_EACH (run, *set)
    append(&solid, (gs_run){run->begin, run->end, present, 0, NULL});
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
