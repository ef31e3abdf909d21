#include "runtime/plan/deep_halos.h"

#include "support/array.h"

// A part that would grow by more than these reads too widely for any halo.
enum { MOST_LAYERS = 2 * GS_DEEPEST_HALO, MOST_GROWTH = 3 };

typedef struct widening {
  const gs_launch *launch;
  gs_evaluator *evaluator;
  const gs_plan *later, *end;
  ptrdiff_t part;
} widening;

bool gs_is_repeatable(const gs_summary *summary) {
  GS_EACH (access, summary->accesses)
    if (access->kind == GS_WATCH || access->kind == GS_UPDATE)
      return false;
  return !gs_writes_variables(summary) && summary->stage_count == 0 && !summary->depends_on_timing;
}

static void add_part(gs_split *split, const widening *work, gs_blocks blocks) {
  arrput(split->parts, gs_part_new(work->evaluator, work->launch->arguments,
                                   gs_crew.at[arrlen(split->parts)], blocks, NULL));
}

static gs_area *area_of(const gs_part *part, const gs_buffer *buffer) {
  GS_EACH (area, part->footprint.areas)
    if (area->buffer == buffer)
      return area;
  return NULL;
}

/// `if_unsure` is the answer for sets that would take long to compare.
static bool feeds(const gs_part *writer, const gs_part *reader, bool if_unsure) {
  GS_EACH (area, writer->footprint.areas) {
    const gs_area *other = area_of(reader, area->buffer);
    if (other && (gs_map_clashes(area->writes, other->needs)
                      ? if_unsure
                      : gs_map_has(area->writes, other->needs, gs_keep, 0)))
      return true;
  }
  return false;
}

static bool is_wanted_later(const widening *work, gs_blocks blocks) {
  gs_split layer = {0};
  add_part(&layer, work, blocks);
  gs_split_complete(&layer, work->launch->summary, NULL);
  bool is_wanted = false;
  for (const gs_plan *plan = work->later; !is_wanted && plan < work->end; plan++)
    is_wanted = work->part < arrlen(plan->split.parts) &&
                feeds(layer.parts, &plan->split.parts[work->part], false);
  gs_split_free(&layer);
  return is_wanted;
}

static bool grow_side(const widening *work, gs_blocks *box, int axis, bool upwards) {
  if (upwards ? box->last[axis] + 1 == work->launch->grid[axis] : box->first[axis] == 0)
    return false;
  gs_blocks layer = *box;
  layer.first[axis] = layer.last[axis] = upwards ? box->last[axis] + 1 : box->first[axis] - 1;
  if (!is_wanted_later(work, layer))
    return false;
  (upwards ? box->last : box->first)[axis] = layer.first[axis];
  return true;
}

static double block_count(gs_blocks box) {
  double count = 1;
  for (int axis = 0; axis < 3; axis++)
    count *= box.last[axis] - box.first[axis] + 1.0;
  return count;
}

/// Adds the layers of blocks whose results the device will read. Whatever this leaves out is
/// fetched as usual, so it bears only on speed.
static bool grow(const widening *work, gs_blocks *box) {
  double own = block_count(*box);
  for (int layers = 0; layers <= MOST_LAYERS && block_count(*box) <= MOST_GROWTH * own; layers++) {
    bool grew = false;
    for (int side = 0; side < 6; side++)
      grew |= grow_side(work, box, side / 2, side % 2);
    if (!grew)
      return layers > 0;
  }
  return false;
}

/// The box as the first part, and the rest of the grid round it.
static gs_split cut_round(const widening *work, gs_blocks box) {
  gs_split split = {.writes_exactly = true};
  gs_blocks rest = gs_evaluator_whole_grid(work->evaluator);
  add_part(&split, work, box);
  for (int axis = 2; axis >= 0; axis--) {
    gs_blocks below = rest, above = rest;
    below.last[axis] = box.first[axis] - 1;
    above.first[axis] = box.last[axis] + 1;
    if (box.first[axis] > rest.first[axis])
      add_part(&split, work, below);
    if (box.last[axis] < rest.last[axis])
      add_part(&split, work, above);
    rest.first[axis] = box.first[axis];
    rest.last[axis] = box.last[axis];
  }
  return split;
}

/// Whether the box and the rest of the grid share no byte that either writes. If so, and `part` is
/// not NULL, that gets the box.
static bool stands_alone(const widening *work, gs_blocks box, gs_part *part) {
  gs_split split = cut_round(work, box);
  gs_message reason;
  bool is_alone = gs_split_complete(&split, work->launch->summary, &reason) && !split.contests;
  for (const gs_part *other = split.parts + 1;
       is_alone && other - split.parts < arrlen(split.parts); other++)
    is_alone = !feeds(other, split.parts, true) && !feeds(split.parts, other, true);
  if (is_alone && part) {
    *part = split.parts[0];
    arrdelswap(split.parts, 0);
  }
  gs_split_free(&split);
  return is_alone;
}

static gs_blocks middle_of(gs_blocks box) {
  for (int axis = 0; axis < 3; axis++)
    box.first[axis] = box.last[axis] = box.first[axis] + (box.last[axis] - box.first[axis]) / 2;
  return box;
}

static bool can_absorb(const gs_part *wide, const gs_part *own) {
  GS_EACH (area, own->footprint.areas) {
    const gs_area *larger = area_of(wide, area->buffer);
    if (!larger || gs_map_clashes(larger->needs, area->needs) ||
        gs_map_clashes(larger->needs, area->writes) || gs_map_clashes(larger->writes, area->writes))
      return false;
  }
  return true;
}

/// The wide part owns only what the narrow one did.
static void absorb(gs_part *wide, gs_part *own) {
  wide->device = own->device;
  GS_EACH (area, wide->footprint.areas) {
    const gs_area *narrow = area_of(own, area->buffer);
    area->repeats = area->writes;
    area->writes = narrow ? gs_map_copy(narrow->writes) : NULL;
    area->can_wait = narrow && narrow->can_wait;
    gs_set_add(&area->needs, narrow ? narrow->needs : NULL);
  }
  GS_EACH (span, own->footprint.touched)
    arrput(wide->footprint.touched, *span);
  gs_spans_normalise(wide->footprint.touched);
  gs_part_free(own);
  *own = *wide;
}

static void widen(const widening *work, gs_part *own) {
  gs_blocks box = own->blocks;
  gs_part wide;
  if (!grow(work, &box) || !stands_alone(work, own->blocks, NULL) ||
      !stands_alone(work, middle_of(own->blocks), NULL) || !stands_alone(work, box, &wide))
    return;
  if (can_absorb(&wide, own))
    absorb(&wide, own);
  else
    gs_part_free(&wide);
}

/// A part that took over the border cells of its rows would have to send them after every launch.
static bool make_writes_exact(gs_split *split, const gs_launch *launch, gs_evaluator *evaluator) {
  gs_split exact = {.writes_exactly = true};
  gs_message reason;
  GS_EACH (part, split->parts)
    add_part(&exact, &(widening){.launch = launch, .evaluator = evaluator}, part->blocks);
  bool is_apart = gs_split_complete(&exact, launch->summary, &reason) && !exact.contests;
  gs_split_free(is_apart ? split : &exact);
  if (is_apart)
    *split = exact;
  return is_apart;
}

void gs_deepen_halos(const gs_launch *launches, gs_plan *plans, int count) {
  for (int i = count - 1; i >= 0; i--) {
    const gs_launch *launch = &launches[i];
    gs_split *split = &plans[i].split;
    if (arrlen(split->parts) < 2 || split->contests || !gs_is_repeatable(launch->summary))
      continue;
    gs_evaluator evaluator;
    gs_evaluator_init(&evaluator, launch->summary, launch->grid, launch->block, launch->arguments);
    if (make_writes_exact(split, launch, &evaluator) && i < count - 1)
      GS_EACH (part, split->parts)
        widen(&(widening){launch, &evaluator, plans + i + 1, plans + count, part - split->parts},
              part);
    gs_evaluator_free(&evaluator);
  }
}
