// A label for each byte of a buffer, in a form whose size does not grow with the buffer.
//
// A map is a sorted list of runs. A run has one label, or repeats a smaller map: rows repeat within
// a plane, and planes within an array. A set is a map in which only presence matters.
// All maps share spare storage, so only one thread at a time may make, change or free any.
#pragma once

#include "analysis-db/box.h"

/// Bytes outside every run have the label that is all zero.
typedef struct gs_label {
  uint64_t devices; ///< A bit a device.
  int writer, home;
} gs_label;

typedef struct gs_run {
  int64_t begin, end;
  gs_label label;
  int64_t period;
  struct gs_run *pattern; ///< If not NULL, byte x has the label of byte x % period in it.
} gs_run;

/// An stb_ds array, or NULL.
typedef gs_run *gs_map;

typedef gs_label gs_rule(gs_label old, int device);

gs_map gs_set_of_range(int64_t begin, int64_t end);

/// The bytes from 0 to `size` of a box that is nested, after `shift` is added to its offset.
gs_map gs_set_of_box(const gs_box *box, int64_t shift, int64_t size);

/// Applies `rule` to the bytes in `set`.
void gs_map_update(gs_map *map, const gs_run *set, gs_rule *rule, int device);

/// What `rule` makes of the bytes in `set`, and no others.
gs_map gs_map_select(const gs_run *map, const gs_run *set, gs_rule *rule, int device);

gs_map gs_map_copy(const gs_run *map);

/// Whether the two have the same runs. Maps that give the same labels by other runs are unequal.
bool gs_map_equals(const gs_run *a, const gs_run *b);

void gs_map_free(gs_map *map);

/// Whether an operation on the two would take long: their periods do not divide each other, or the
/// map is in many pieces.
bool gs_map_clashes(const gs_run *map, const gs_run *set);

/// Whether any run has a pattern.
bool gs_map_repeats(const gs_run *map);

/// Rules for sets.
gs_rule gs_keep, gs_erase, gs_add_device;

static inline void gs_set_add(gs_map *set, const gs_run *more) {
  gs_map_update(set, more, gs_add_device, 0);
}

static inline void gs_set_remove(gs_map *set, const gs_run *less) {
  gs_map_update(set, less, gs_erase, 0);
}

/// Whether `rule` gives a label to any byte in `set`.
bool gs_map_has(const gs_run *map, const gs_run *set, gs_rule *rule, int device);

/// Fills the gaps of every run that repeats.
void gs_set_make_solid(gs_map *set);
