#include "runtime/plan/search.h"

#include "runtime/plan/box_sets.h"
#include "runtime/plan/cost.h"
#include "runtime/plan/shares.h"
#include "support/array.h"
#include "support/hash.h"

#include <string.h>

// A cut whose largest part is this much above the smallest such part wastes devices.
static const double worst_imbalance = 1.5;
// Cuts that move within this factor of the least are told apart by what they will move later.
static const double about_as_cheap = 1.25;
// Rows with gaps are dearer to move, and seldom suit the next kernel.
static const double price_of_gaps = 1.125;
// Planning and queuing a copy of rows with gaps takes about this many times as long.
static const double calls_for_gaps = 4;
// The launches that a kernel is taken to have left, once it has been launched again.
static const double horizon = 1000;
// Growth in the bytes that the last cut moves, beyond which another may be better.
static const double usual_spread = 1.5;

typedef struct candidate {
  gs_cut cut;
  gs_split split;
  double moved;  ///< Bytes, at this launch.
  double copies; ///< What its exchanges cost beyond their bytes, in bytes.
  double volume; ///< The bytes that its parts touch, wherever those are now.
  bool has_gaps;
  double size; ///< Of its largest part: its blocks, or when memory is short, its backing.
} candidate;

static double largest_part(const uint32_t grid[3], gs_cut cut) {
  double blocks = 1;
  for (int axis = 0; axis < 3; axis++) {
    uint32_t length = (grid[axis] - 1) / cut.along[axis] + 1;
    blocks *= length;
  }
  return blocks;
}

static int devices_for(const gs_launch *launch) {
  int wanted = launch->tactic.devices ? launch->tactic.devices : launch->devices;
  return wanted ? GS_MIN(wanted, gs_crew.count) : gs_crew.count;
}

/// Every cut that has no room for more parts along x, slabs of the slowest axis first.
static gs_cut *cuts_of(const uint32_t grid[3], uint32_t devices) {
  gs_cut *cuts = NULL;
  for (uint32_t z = GS_MIN(grid[2], devices); z > 0; z--)
    for (uint32_t y = GS_MIN(grid[1], devices / z); y > 0; y--)
      arrput(cuts, ((gs_cut){{GS_MIN(grid[0], devices / z / y), y, z}}));
  return cuts;
}

int gs_most_parts(const gs_launch *launch) {
  const uint32_t *grid = launch->grid, devices = devices_for(launch);
  if (GS_MAX(grid[0], GS_MAX(grid[1], grid[2])) >= devices)
    return (int)devices;
  gs_cut *cuts = cuts_of(grid, devices);
  int most = 1;
  GS_EACH (cut, cuts)
    most = GS_MAX(most, gs_cut_parts(*cut));
  arrfree(cuts);
  return most;
}

/// When memory is short, a fast device has no room for more than its share.
static const double *weights_for(const gs_launch *launch, gs_cut cut) {
  if (gs_is_crowded())
    return NULL;
  if (launch->weights && gs_cut_parts(cut) == gs_crew.count)
    return launch->weights;
  return gs_crew.is_even ? NULL : gs_crew.speeds;
}

static bool try_cut(const gs_search *search, gs_cut cut, candidate *result) {
  *result = (candidate){.cut = cut};
  gs_blocks *shares = gs_shares(search->evaluator, cut, weights_for(search->launch, cut));
  GS_EACH (blocks, shares)
    arrput(result->split.parts, gs_part_new(search->evaluator, search->launch->arguments,
                                            gs_crew.at[blocks - shares], *blocks, search->probed));
  arrfree(shares);
  if (!gs_split_complete(&result->split, search->launch->summary, search->reason)) {
    gs_split_free(&result->split);
    return false;
  }
  result->moved =
      (double)(gs_split_stale_bytes(&result->split) + gs_split_merged_bytes(&result->split));
  return true;
}

static void measure(candidate *option, bool counts_copies) {
  option->has_gaps = gs_split_has_gaps(&option->split, false);
  option->volume =
      (double)gs_parts_volume(option->split.parts) + (double)gs_split_merged_bytes(&option->split);
  int parts = gs_cut_parts(option->cut);
  for (int axis = 0; axis < 3 && counts_copies; axis++) {
    int faces = 2 * (parts - parts / option->cut.along[axis]);
    option->copies +=
        faces * gs_cost_of_a_copy_in_bytes() * (option->has_gaps ? calls_for_gaps : 1);
  }
}

static double price_now(const candidate *option) {
  return option->moved > 0 ? option->moved + option->copies : 0;
}

static double price_later(const candidate *option) {
  return (option->volume + 1) * (option->has_gaps ? price_of_gaps : 1) + option->copies;
}

static candidate *cheapest_now(candidate *options) {
  double least = price_now(options);
  GS_EACH (option, options)
    least = GS_MIN(least, price_now(option));
  candidate *best = NULL;
  GS_EACH (option, options)
    if (price_now(option) <= about_as_cheap * least &&
        (!best || price_later(option) < price_later(best)))
      best = option;
  return best;
}

/// The cut, if any, whose smaller exchanges would repay a move away from `kept`.
static candidate *cheapest_in_the_end(candidate *options, candidate *kept) {
  candidate *best = kept;
  double best_gain = 0;
  GS_EACH (option, options) {
    double saving = GS_MIN(kept->volume - option->volume, kept->moved);
    double gain = horizon * (saving + kept->copies - option->copies) - option->moved;
    if (saving * about_as_cheap > kept->moved * (about_as_cheap - 1) && gain > best_gain) {
      best = option;
      best_gain = gain;
    }
  }
  return best;
}

static uint64_t sizes_of(const gs_search *search) {
  uint64_t hash = 0;
  for (int axis = 0; axis < 3; axis++)
    hash = gs_hash(hash, search->launch->grid[axis]);
  for (ptrdiff_t i = 0; i < arrlen(search->launch->summary->scalars); i++)
    hash = gs_hash(hash, search->evaluator->variables[GS_BUILTIN_COUNT + i]);
  return hash;
}

/// A forced split goes by bytes alone, unless its copies must be planned anew at each launch.
static bool counts_copies(const gs_search *search) {
  return !search->launch->always_split ||
         (search->history->splits > 0 && search->history->sizes != sizes_of(search));
}

/// The safe cuts into `parts`, without those that are far out of balance.
static candidate *options_with(const gs_search *search, const gs_cut *cuts, int parts) {
  const uint32_t *grid = search->launch->grid;
  candidate *options = NULL, option;
  double smallest = 0;
  GS_EACH (cut, cuts)
    if (gs_cut_parts(*cut) == parts && try_cut(search, *cut, &option)) {
      option.size = gs_is_crowded() ? (double)gs_split_backing_bytes(&option.split)
                                    : largest_part(grid, *cut);
      smallest = options ? GS_MIN(smallest, option.size) : option.size;
      measure(&option, counts_copies(search));
      arrput(options, option);
    }
  for (ptrdiff_t i = arrlen(options) - 1; i >= 0; i--)
    if (options[i].size > (gs_is_crowded() ? about_as_cheap : worst_imbalance) * smallest) {
      gs_split_free(&options[i].split);
      arrdel(options, i);
    }
  return options;
}

static gs_split search_all_cuts(const gs_search *search) {
  const uint32_t *grid = search->launch->grid;
  int devices = devices_for(search->launch);
  gs_cut *cuts = cuts_of(grid, devices);
  // Slabs that leave devices idle, in case no other cut is safe.
  for (int axis = 1; axis < 3; axis++)
    if (grid[axis] * 2 <= (uint32_t)devices && grid[0] > 1) {
      arrput(cuts, ((gs_cut){{1, 1, 1}}));
      arrlast(cuts).along[axis] = (int)grid[axis];
    }
  candidate *options = NULL;
  for (int parts = devices; parts > 1 && !options; parts--)
    options = options_with(search, cuts, parts);
  arrfree(cuts);
  if (!options)
    return (gs_split){0};
  gs_history *history = search->history;
  candidate *kept = cheapest_now(options);
  // Only once: the kernels in between may not be able to follow, and then the data swings back.
  candidate *best = history->splits == 1 ? cheapest_in_the_end(options, kept) : kept;
  *history = (gs_history){best->cut, history->splits + 1, (uint64_t)kept->moved, sizes_of(search)};
  gs_split split = best->split;
  GS_EACH (option, options)
    if (option != best)
      gs_split_free(&option->split);
  arrfree(options);
  return split;
}

bool gs_cut_still_suits(const gs_history *history, gs_cut cut, uint64_t bytes) {
  // A search at every power of two costs little, and ends any choice that has gone stale.
  return (history->splits & (history->splits - 1)) != 0 &&
         memcmp(&cut, &history->cut, sizeof cut) == 0 &&
         (double)bytes <= usual_spread * (double)history->usual_bytes;
}

static bool fits(gs_cut cut, const gs_launch *launch) {
  for (int axis = 0; axis < 3; axis++)
    if ((uint32_t)cut.along[axis] > launch->grid[axis])
      return false;
  return gs_cut_parts(cut) == gs_most_parts(launch);
}

gs_split gs_best_split(const gs_search *search) {
  gs_history *history = search->history;
  candidate last;
  if (!fits(history->cut, search->launch) || !try_cut(search, history->cut, &last))
    return search_all_cuts(search);
  if (!gs_cut_still_suits(history, last.cut, (uint64_t)last.moved)) {
    gs_split_free(&last.split);
    return search_all_cuts(search);
  }
  history->splits++;
  return last.split;
}
