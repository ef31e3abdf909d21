#include "runtime/plan/split.h"

#include "analysis-db/polytope.h"
#include "runtime/memory/stretches.h"
#include "runtime/plan/box_sets.h"
#include "support/array.h"

// A smaller merge costs its calls and not its bytes, so one device does it all.
enum { SMALLEST_SHARED_MERGE = 256 * 1024, MERGE_ALIGNMENT = 256 };

/// The work on one buffer.
typedef struct division {
  gs_split *split;
  const gs_summary *summary;
  gs_message *reason;
  gs_buffer *buffer;
  gs_entries all, of[GS_MAX_DEVICES];
  gs_area areas[GS_MAX_DEVICES];
  gs_map writers; ///< Labels each byte with the parts that may write it.
  gs_fit fit;     ///< Of the writes.
} division;

#define EACH_PART(part, work) for (int part = 0; (part) < arrlen((work)->split->parts); (part)++)

static gs_label if_several(gs_label old, int device) {
  (void)device;
  return old.devices & (old.devices - 1) ? old : (gs_label){0};
}

static gs_label if_another(gs_label old, int device) {
  return (gs_label){.devices = old.devices & ~((uint64_t)1 << device)};
}

/// Gives up a loose fit, and returns false, as soon as it makes two parts overlap.
static bool find_writers(division *work, gs_fit fit) {
  work->fit = fit;
  gs_map_free(&work->writers);
  EACH_PART (part, work) {
    gs_map *writes = &work->areas[part].writes;
    gs_map_free(writes);
    *writes = gs_entries_set(work->of[part], (gs_selection){.kinds = GS_WRITES, .fit = fit});
    if (gs_map_clashes(work->writers, *writes))
      gs_set_make_solid(writes);
    if (fit == GS_LOOSE && gs_map_has(work->writers, *writes, gs_keep, 0))
      return false;
    gs_map_update(&work->writers, *writes, gs_add_device, part);
  }
  return true;
}

/// Returns the bytes that several parts may write.
static gs_map find_contested(division *work) {
  if (!work->split->writes_exactly && find_writers(work, GS_LOOSE))
    return NULL;
  find_writers(work, GS_EXACT);
  gs_map everything = gs_set_of_range(0, GS_FARTHEST);
  gs_map contested = gs_map_select(work->writers, everything, if_several, 0);
  gs_map_free(&everything);
  return contested;
}

/// A selection in a form that suits the writers.
static gs_map set_of(const division *work, gs_entries entries, gs_selection selection) {
  gs_map set = gs_entries_set(entries, selection);
  if (gs_map_clashes(work->writers, set))
    (selection.certain ? gs_map_free : gs_set_make_solid)(&set);
  return set;
}

static bool meets(const division *work, const gs_run *map, gs_rule *rule, int part,
                  gs_selection selection) {
  gs_map set = set_of(work, part < 0 ? work->all : work->of[part], selection);
  bool found = gs_map_has(map, set, rule, part);
  gs_map_free(&set);
  return found;
}

static bool refuse(const division *work, unsigned kinds, const char *cause) {
  const gs_entry *entry = work->all.at;
  while (!(kinds >> entry->box->kind & 1))
    entry++;
  const gs_access *access = &work->summary->accesses[entry->box->access];
  return gs_fail(work->reason, "%s ('%s' at %s:%d)", cause,
                 gs_access_pointer_name(work->summary, access), work->summary->file, access->line);
}

static void remove_overwritten(division *work, int part, gs_fit fit) {
  gs_map set = set_of(work, work->of[part], (gs_selection){1 << GS_WRITE, fit, true, NULL});
  gs_set_remove(&work->areas[part].needs, set);
  gs_map_free(&set);
}

static void find_needs(division *work, int part) {
  gs_area *area = &work->areas[part];
  const gs_run *holders = work->buffer->holders;
  if (area->writes) {
    area->needs = gs_map_copy(area->writes);
    remove_overwritten(work, part, work->fit);
  }
  // Telling the gaps from the rows takes time, so it waits until it saves a transfer.
  if (work->fit != GS_EXACT && !gs_map_clashes(holders, area->needs) &&
      gs_map_has(holders, area->needs, gs_holders_source_for, work->split->parts[part].device))
    remove_overwritten(work, part, GS_EXACT);
  gs_map reads = set_of(work, work->of[part], (gs_selection){.kinds = GS_READS, .fit = GS_CLOSE});
  if (area->needs) {
    gs_set_add(&area->needs, reads);
    gs_map_free(&reads);
  } else {
    area->needs = reads;
  }
}

/// CUDA promises nothing here, but such programs count on the timing of one GPU.
static bool has_plain_race(const division *work) {
  gs_map overwriters = NULL;
  EACH_PART (part, work) {
    gs_map set = set_of(work, work->of[part], (gs_selection){1 << GS_WRITE, GS_EXACT, true, NULL});
    if (!gs_map_clashes(overwriters, set))
      gs_map_update(&overwriters, set, gs_add_device, part);
    gs_map_free(&set);
  }
  bool races = false;
  EACH_PART (part, work) {
    gs_map set = gs_entries_set(work->of[part], (gs_selection){1 << GS_READ, GS_EXACT, true, NULL});
    races |= !gs_map_clashes(overwriters, set) && gs_map_has(overwriters, set, if_another, part);
    gs_map_free(&set);
  }
  gs_map_free(&overwriters);
  return races;
}

static bool are_independent(const division *work) {
  bool reads_from_others = false;
  EACH_PART (part, work) {
    if (meets(work, work->writers, if_another, part, (gs_selection){.kinds = 1 << GS_WATCH}))
      return refuse(work, 1 << GS_WATCH,
                    "a volatile or atomic load may watch what another block writes");
    reads_from_others |= gs_map_has(work->writers, work->areas[part].needs, if_another, part);
  }
  return !reads_from_others || !has_plain_race(work) ||
         refuse(work, 1 << GS_READ, "a block reads what another block overwrites");
}

/// `contest` names parts, which become their devices.
static void add_contest(division *work, gs_contest contest) {
  uint64_t devices = 0;
  gs_map set = gs_box_set(work->buffer, &contest.box);
  EACH_PART (part, work) {
    bool starts_from_it = part == contest.owner || contest.box.combiner.with == GS_STORE;
    if (contest.devices >> part & 1) {
      (starts_from_it ? gs_set_add : gs_set_remove)(&work->areas[part].needs, set);
      devices |= (uint64_t)1 << work->split->parts[part].device;
      // It may take in gaps between the part's own rows.
      gs_stretches_add(&work->split->parts[part].footprint.touched, &contest.box,
                       work->buffer->span);
    }
  }
  gs_map_free(&set);
  contest.devices = devices;
  contest.owner = work->split->parts[contest.owner].device;
  arrput(work->split->contests, contest);
}

/// Shares a large merge among the devices that take part in it.
static bool add_contests(division *work, gs_patch patch, gs_combiner combiner) {
  gs_box *box = &patch.box;
  box->combiner = combiner;
  int64_t end = box->offset + box->width, bits = box->offset;
  if (box->rank == 0 && end == (int64_t)work->buffer->span.end)
    end -= end % combiner.width;
  for (int i = 0; i < box->rank; i++)
    bits |= box->steps[i].stride;
  if ((bits | end) % combiner.width != 0)
    return refuse(work, GS_WRITES, "blocks may write parts of the same elements");
  int64_t share = box->width / __builtin_popcountll(patch.devices) + 1;
  share =
      box->rank ? box->width : GS_MAX(GS_ROUND_UP(share, MERGE_ALIGNMENT), SMALLEST_SHARED_MERGE);
  for (uint64_t owners = patch.devices; box->offset < end; owners &= owners - 1) {
    box->width = GS_MIN(share, end - box->offset);
    add_contest(work, (gs_contest){work->buffer, *box, patch.devices, __builtin_ctzll(owners)});
    box->offset += share;
  }
  return true;
}

/// `region` is the contested bytes that writes with this combiner reach.
static bool settle_region(division *work, const gs_run *region, gs_combiner combiner) {
  if (combiner.with == GS_NO_OPERATOR)
    return refuse(work, 1 << GS_UPDATE,
                  "blocks may update the same bytes with atomics that do not combine");
  if (combiner.with != GS_STORE &&
      meets(work, region, gs_keep, -1, (gs_selection){.kinds = GS_READS}))
    return refuse(work, GS_READS, "it may read what other blocks update with atomics");
  gs_patch *patches = gs_map_patches(region, (int64_t)work->buffer->span.begin);
  bool ok = true;
  GS_EACH (patch, patches)
    ok = ok && add_contests(work, *patch, combiner);
  arrfree(patches);
  return ok;
}

static bool is_first_of_its_combiner(const division *work, const gs_entry *entry) {
  for (const gs_entry *earlier = work->all.at; earlier != entry; earlier++)
    if (earlier->box->kind >= GS_WRITE &&
        gs_same_combiner(earlier->box->combiner, entry->box->combiner))
      return false;
  return entry->box->kind >= GS_WRITE;
}

static bool settle(division *work, const gs_run *contested) {
  gs_map settled = NULL;
  bool ok = true;
  for (const gs_entry *entry = work->all.at; ok && entry != work->all.end; entry++) {
    if (!is_first_of_its_combiner(work, entry))
      continue;
    const gs_combiner *combiner = &entry->box->combiner;
    gs_map reach =
        set_of(work, work->all, (gs_selection){.kinds = GS_WRITES, .combiner = combiner});
    gs_map region = gs_map_select(contested, reach, gs_keep, 0);
    if (gs_map_has(settled, region, gs_keep, 0))
      ok = refuse(work, GS_WRITES,
                  "blocks may write the same bytes with different widths or operators");
    else if (arrlen(region) > 0)
      ok = settle_region(work, region, *combiner);
    gs_set_add(&settled, region);
    gs_map_free(&reach);
    gs_map_free(&region);
  }
  gs_map_free(&settled);
  return ok;
}

static bool divide(division *work) {
  gs_map contested = find_contested(work);
  EACH_PART (part, work)
    find_needs(work, part);
  bool is_shared = arrlen(work->split->parts) > 1 && arrlen(work->writers) > 0;
  bool ok = !is_shared || (are_independent(work) && (!contested || settle(work, contested)));
  EACH_PART (part, work) {
    work->areas[part].buffer = work->buffer;
    work->areas[part].can_wait = part > 0 && arrlen(work->writers) == 0;
    if (work->of[part].at != work->of[part].end)
      arrput(work->split->parts[part].footprint.areas, work->areas[part]);
    work->areas[part] = (gs_area){0};
  }
  gs_map_free(&contested);
  gs_map_free(&work->writers);
  return ok;
}

bool gs_split_complete(gs_split *split, const gs_summary *summary, gs_message *reason) {
  gs_entry *entries = gs_entries_of(split->parts);
  division work = {.split = split, .summary = summary, .reason = reason};
  bool ok = true;
  for (const gs_entry *next = entries; ok && next - entries < arrlen(entries); ok = divide(&work)) {
    work.buffer = next->buffer;
    work.all.at = next;
    EACH_PART (part, &work) {
      work.of[part].at = next;
      while (next - entries < arrlen(entries) && next->buffer == work.buffer && next->part == part)
        next++;
      work.all.end = work.of[part].end = next;
    }
  }
  arrfree(entries);
  GS_EACH (part, split->parts)
    gs_part_find_backing(part);
  return ok;
}

void gs_split_free(gs_split *split) {
  GS_EACH (part, split->parts)
    gs_part_free(part);
  arrfree(split->parts);
  arrfree(split->contests);
}

uint64_t gs_split_stale_bytes(const gs_split *split) {
  uint64_t bytes = 0;
  GS_EACH (part, split->parts)
    bytes += gs_memory_stale_bytes(part->device, &part->footprint);
  return bytes;
}

uint64_t gs_split_backing_bytes(const gs_split *split) {
  uint64_t most = 0;
  GS_EACH (part, split->parts) {
    uint64_t bytes = gs_memory_backing_bytes(part->device, &part->footprint);
    most = GS_MAX(most, bytes);
  }
  return most;
}

uint64_t gs_split_merged_bytes(const gs_split *split) {
  uint64_t bytes = 0;
  GS_EACH (contest, split->contests)
    bytes += gs_box_bytes(&contest->box) * (__builtin_popcountll(contest->devices) - 1);
  return bytes;
}

bool gs_split_has_gaps(const gs_split *split, bool or_needs) {
  GS_EACH (part, split->parts)
    GS_EACH (area, part->footprint.areas)
      if (gs_map_repeats(area->writes) || (or_needs && gs_map_repeats(area->needs)))
        return true;
  return false;
}
