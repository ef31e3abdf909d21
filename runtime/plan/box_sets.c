#include "runtime/plan/box_sets.h"

#include "runtime/memory/patches.h"
#include "support/array.h"

#include <stdlib.h>

enum {
  SECTOR = 32,      ///< Memory and links move no less at a time.
  CLOSE_SHARE = 48, ///< A gap is small if it is no more than this part of a row.
  LOOSE_SHARE = 4,  ///< A gap is wide if the row is less than this part of its stride.
};

static int by_buffer_and_part(const void *left, const void *right) {
  const gs_entry *a = left, *b = right;
  if (a->buffer != b->buffer)
    return a->buffer->span.begin < b->buffer->span.begin ? -1 : 1;
  return a->part != b->part ? a->part - b->part : (a->box > b->box) - (a->box < b->box);
}

gs_entry *gs_entries_of(const gs_part *parts) {
  gs_entry *entries = NULL;
  gs_range range;
  GS_EACH (part, parts)
    for (ptrdiff_t i = 0; i < arrlen(part->boxes); i++)
      for (gs_span rest = part->reaches[i]; gs_next_range(&rest, &range);)
        arrput(entries, ((gs_entry){range.buffer, (int)(part - parts), &part->boxes[i]}));
  if (entries)
    qsort(entries, arrlenu(entries), sizeof *entries, by_buffer_and_part);
  return entries;
}

static bool fills_its_gaps(const gs_box *box, gs_fit fit) {
  int64_t stride = box->steps[0].stride, gap = stride - box->width;
  if (fit == GS_CLOSE && (gap < SECTOR || gap <= stride / CLOSE_SHARE))
    return true;
  return (fit == GS_LOOSE && box->width >= stride / LOOSE_SHARE) || !gs_box_is_nested(box);
}

static void add_box(gs_map *set, const gs_entry *entry, gs_selection selection) {
  gs_box box = *entry->box;
  while (box.rank > 0 && fills_its_gaps(&box, selection.fit))
    gs_box_fill_gaps(&box);
  if (selection.certain && !box.certain)
    return;
  gs_span own = entry->buffer->span;
  gs_map more = gs_set_of_box(&box, -(int64_t)own.begin, (int64_t)(own.end - own.begin));
  if (!*set) {
    *set = more;
    return;
  }
  bool clashes = gs_map_clashes(*set, more);
  if (clashes)
    gs_set_make_solid(&more);
  if (!clashes || !selection.certain)
    gs_set_add(set, more);
  gs_map_free(&more);
}

gs_map gs_entries_set(gs_entries entries, gs_selection selection) {
  gs_map set = NULL;
  for (const gs_entry *entry = entries.at; entry != entries.end; entry++)
    if (selection.kinds >> entry->box->kind & 1 &&
        (!selection.combiner || gs_same_combiner(*selection.combiner, entry->box->combiner)))
      add_box(&set, entry, selection);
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
