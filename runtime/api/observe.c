#include "runtime/api/observe.h"

#include "analysis-db/carrier.h"
#include "runtime/api/session.h"
#include "runtime/device/timeline.h"
#include "runtime/submit/tape.h"
#include "support/array.h"
#include "support/volume.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// The gap between two samples is this part of the launches so far: some 60 in a million.
enum { GAP_DIVISOR = 4 };
// A kernel's first launch may include loading it, so that says little about the others.
static const double weight_of_first = 1e-6;

static pid_t owner;
static uint64_t moved_before;

// Registered after the driver's own handler, so it runs while the driver still works.
static void finish(void) {
  if (!gs_enter_at_exit(owner))
    return;
  gs_timeline_finish();
  gs_leave(CUDA_SUCCESS);
}

void gs_observe_open(void) {
  gs_report.link_bytes_per_second = gs_devices.link_bytes_per_second;
  if (gs_report.is_observed && !owner && atexit(finish) == 0)
    owner = getpid();
}

void gs_observe_names(const char *notes) {
  gs_database database = {0};
  gs_message ignored;
  if (!(gs_report.is_observed || gs_report.is_verified) || !notes ||
      !gs_carrier_read(&database, notes, &ignored))
    return;
  GS_EACH (summary, database.kernels)
    gs_report_name(gs_report_kernel(summary->name), summary);
  gs_database_free(&database);
}

static uint64_t moved_so_far(void) {
  return gs_report.device_to_device + gs_report.spilled + gs_report.restored;
}

/// 0 if the launch is not to be timed. A graph has no place for events, and must stay as it is.
static double choose_sample(gs_kernel_record *record, double threads) {
  gs_timing *timing = &record->timing;
  uint64_t gap = record->launches - timing->latest_launch;
  bool is_due = gs_is_tracing || gap >= timing->latest_launch / GAP_DIVISOR ||
                threads > 2 * timing->most_threads;
  if (!is_due || gs_is_taping())
    return 0;
  timing->latest_launch = record->launches;
  timing->most_threads = GS_MAX(timing->most_threads, threads);
  timing->launches++;
  return gap ? (double)gap : weight_of_first;
}

bool gs_observation_begin(const gs_kernel *kernel, const gs_kernel_call *call) {
  double weight = choose_sample(kernel->record, gs_threads(call->grid, call->block));
  gs_timeline_subject =
      (gs_subject){kernel->record, call->function, &kernel->part, kernel->inspector, weight};
  gs_report.largest_transfer.bytes = 0;
  moved_before = moved_so_far();
  return weight > 0;
}

/// Counts the parts in line with the first.
static void find_cut(gs_launch_facts *facts, const gs_split *split) {
  const gs_blocks *first = &split->parts->blocks;
  GS_EACH (part, split->parts) {
    int apart = 0;
    for (int axis = 0; axis < 3; axis++)
      apart |= (part->blocks.first[axis] != first->first[axis]) << axis;
    for (int axis = 0; axis < 3; axis++)
      facts->cut[axis] += !(apart & ~(1 << axis));
    facts->devices |= (uint64_t)1 << part->device;
  }
}

/// The widest of the device's accesses, from the kind `least` on, that covers the address; or NULL.
static const gs_box *box_at(const gs_split *split, gs_arrival place, gs_access_kind least) {
  const gs_box *widest = NULL;
  GS_EACH (part, split->parts)
    GS_EACH (box, part->boxes) {
      gs_span reach = part->reaches[box - part->boxes];
      if (part->device == place.device && box->kind >= least && reach.begin <= place.address &&
          place.address < reach.end && (!widest || gs_box_bytes(box) > gs_box_bytes(widest)))
        widest = box;
    }
  return widest;
}

static gs_move_cause cause_of(const gs_split *split, const gs_box *box) {
  gs_arrival largest = gs_report.largest_transfer;
  const gs_buffer *buffer = gs_buffer_at(largest.address);
  if (gs_is_crowded())
    return GS_MOVED_FOR_ROOM;
  if (arrlen(split->parts) == 1)
    return GS_MOVED_FOR_WHOLE;
  if (!box || !buffer)
    return box ? GS_MOVED_FOR_READS : GS_MOVED_FOR_VARIABLES;
  bool is_wide =
      !box->certain && gs_box_bytes(box) >= (int64_t)(buffer->span.end - buffer->span.begin);
  return is_wide ? GS_MOVED_FOR_WIDE_ACCESS : GS_MOVED_FOR_READS;
}

static void blame(const gs_kernel *kernel, const gs_split *split, uint64_t moved) {
  const gs_contest *contest = 2 * gs_split_merged_bytes(split) >= moved ? split->contests : NULL;
  const gs_box *box =
      contest ? box_at(split, (gs_arrival){contest->owner, contest->box.offset, 0}, GS_WRITE)
              : box_at(split, gs_report.largest_transfer, GS_READ);
  gs_movement *movement = &kernel->record->movement;
  *movement = (gs_movement){contest ? GS_MOVED_FOR_MERGES : cause_of(split, box), "", 0};
  if (!box)
    return;
  const gs_access *access = &kernel->summary->accesses[box->access];
  movement->line = access->line;
  snprintf(movement->argument, sizeof movement->argument, "%s",
           gs_access_pointer_name(kernel->summary, access));
}

gs_launch_facts gs_observation_end(const gs_kernel *kernel, const gs_kernel_call *call,
                                   const gs_split *split) {
  const gs_kernel_record *record = kernel->record;
  gs_launch_facts facts = {.threads = gs_threads(call->grid, call->block),
                           .moved_bytes = moved_so_far() - moved_before,
                           .devices = !split};
  gs_timeline_subject = (gs_subject){0};
  if (!split)
    return facts;
  find_cut(&facts, split);
  // The first launch spreads the data, and is blamed only until the others have moved as much.
  if (facts.moved_bytes > 0 && 2 * facts.moved_bytes * record->launches >= record->moved_bytes)
    blame(kernel, split, facts.moved_bytes);
  return facts;
}
