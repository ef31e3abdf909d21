#include "runtime/plan/box_sets.h"

#include "runtime/memory/stretches.h"
#include "support/array.h"

enum {
  SECTOR = 32,      ///< Memory and links move no less at a time.
  CLOSE_SHARE = 48, ///< A gap is small if it is no more than this part of a row.
  LOOSE_SHARE = 16, ///< A gap is wide if the row is less than this part of its stride.
};

/// The entries of one buffer: how many there are, and then where the next one goes.
typedef struct group {
  const gs_buffer *buffer;
  ptrdiff_t place;
} group;

static group *group_of(group **groups, const gs_buffer *buffer) {
  ptrdiff_t i = GS_FIRST_WHERE(*groups, known, known->buffer->span.begin >= buffer->span.begin);
  if (i == arrlen(*groups) || (*groups)[i].buffer != buffer)
    arrins(*groups, i, ((group){buffer, 0}));
  return &(*groups)[i];
}

// The entries are found in the order of their parts, so a counting sort by buffer is enough.
gs_entry *gs_entries_of(const gs_part *parts) {
  static gs_entry *found;
  static group *groups;
  GS_CLEAR(found);
  GS_CLEAR(groups);
  gs_range range;
  GS_EACH (part, parts)
    for (ptrdiff_t i = 0; i < arrlen(part->boxes); i++)
      for (gs_span rest = part->reaches[i]; gs_next_range(&rest, &range);) {
        arrput(found, ((gs_entry){range.buffer, (int)(part - parts), &part->boxes[i]}));
        group_of(&groups, range.buffer)->place++;
      }
  gs_entry *entries = NULL;
  arrsetcap(entries, arrlenu(found));
  GS_EACH (each, groups)
    each->place = arraddnindex(entries, each->place);
  GS_EACH (entry, found)
    entries[group_of(&groups, entry->buffer)->place++] = *entry;
  return entries;
}

static bool fills_its_gaps(const gs_box *box, gs_fit fit) {
  int64_t stride = box->steps[0].stride, gap = stride - box->width;
  if (fit == GS_CLOSE && (gap < SECTOR || gap <= stride / CLOSE_SHARE))
    return true;
  return (fit == GS_LOOSE && box->width >= stride / LOOSE_SHARE && !gs_has_wide_gaps(box, 0)) ||
         !gs_box_is_nested(box);
}

static void add_box(gs_map *set, const gs_buffer *buffer, const gs_box *box, bool certain) {
  gs_span own = buffer->span;
  gs_map more = gs_set_of_box(box, -(int64_t)own.begin, (int64_t)(own.end - own.begin));
  if (!*set) {
    *set = more;
    return;
  }
  bool clashes = gs_map_clashes(*set, more);
  if (clashes)
    gs_set_make_solid(&more);
  if (!clashes || !certain)
    gs_set_add(set, more);
  gs_map_free(&more);
}

gs_map gs_entries_set(gs_entries entries, gs_selection selection) {
  // Boxes that lie side by side, as a stencil's do, are far cheaper to join than their sets.
  static gs_patch *joined;
  GS_CLEAR(joined);
  for (const gs_entry *entry = entries.at; entry != entries.end; entry++) {
    if (!(selection.kinds >> entry->box->kind & 1) ||
        (selection.combiner && !gs_same_combiner(*selection.combiner, entry->box->combiner)))
      continue;
    gs_patch patch = {.box = *entry->box};
    while (patch.box.rank > 0 && fills_its_gaps(&patch.box, selection.fit))
      gs_box_fill_gaps(&patch.box);
    if (patch.box.certain || !selection.certain) {
      patch.box.certain = selection.certain;
      gs_patches_add(&joined, patch);
    }
  }
  gs_map set = NULL;
  GS_EACH (patch, joined)
    add_box(&set, entries.at->buffer, &patch->box, selection.certain);
  return set;
}

int64_t gs_parts_volume(const gs_part *parts) {
  gs_entry *all = gs_entries_of(parts);
  int64_t bytes = 0;
  for (gs_entries own = {all, all}; (own.at = own.end) - all < arrlen(all);) {
    while (own.end - all < arrlen(all) && own.end->buffer == own.at->buffer &&
           own.end->part == own.at->part)
      own.end++;
    gs_map set = gs_entries_set(own, (gs_selection){.kinds = GS_READS | GS_WRITES});
    bytes += gs_map_bytes(set);
    gs_map_free(&set);
  }
  arrfree(all);
  return bytes;
}
