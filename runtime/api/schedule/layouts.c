#include "runtime/api/schedule/layouts.h"

#include "runtime/api/batch/backlog.h"
#include "runtime/api/schedule/balance.h"
#include "runtime/api/session.h"
#include "runtime/memory/patches.h"
#include "runtime/plan/cost.h"
#include "support/array.h"

#include <math.h>
#include <stdlib.h>

// In launches.
enum { LONGEST_SAMPLE = 16, SHORTEST_REST = 32 };
// A sample costs the host this much, and this much for each part of a batch that is not a graph.
static const double seconds_a_sample = 200e-6, seconds_a_part = 40e-6;
// Of the run time. Work that has been uneven is likely to change again.
static const double affordable = 0.001, affordable_if_uneven = 0.01;
static const double longest_rest_seconds = 5;
// Timers are this vague, and the parts start this far apart.
static const double noise_seconds = 8e-6;
// What any kernel takes, whatever its share.
static const double start_seconds = 2e-6;

typedef struct gs_layout {
  struct gs_layout *joined; ///< The one that has taken its place; or NULL.
  gs_balance balance;
  uint64_t members, version; ///< The crew's, when the latest sample began.
  uint64_t launches, due_at, ended_at, moved_at;
  bool is_at_rest; ///< Its samples are not waited for.
  gs_sample sample;
  const gs_kernel *first_sampled; ///< NULL once the sample is complete.
  int sampled;
  gs_reading reading;
} gs_layout;

/// By the kernel that began each, whose record outlasts its module.
static struct {
  const gs_kernel_record *key;
  gs_layout *value;
} *layouts;

static gs_layout *current(gs_layout **holder) {
  while (*holder && (*holder)->joined)
    *holder = (*holder)->joined;
  return *holder;
}

const double *gs_layout_weights(gs_kernel *kernel) {
  const gs_layout *layout = current(&kernel->layout);
  return layout && layout->balance.has_moved && layout->members == gs_crew.members
             ? layout->balance.weights
             : NULL;
}

static void publish_speeds(const gs_balance *balance) {
  double unit = gs_crew.speeds[0] / balance->speeds[0];
  GS_EACH_MEMBER (member)
    gs_devices.at[gs_crew.at[member]].speed = unit * balance->speeds[member];
  gs_crew_muster();
}

static double seconds_each(const gs_layout *layout) {
  double longest = 0;
  GS_EACH_MEMBER (member)
    longest = fmax(longest, layout->reading.seconds[member]);
  return longest / layout->sampled + noise_seconds;
}

/// What the devices wait for the host, if a batch is planned and queued call by call.
static double cost_of_calls(const gs_layout *layout) {
  return GS_LONGEST_BATCH * fmax(gs_crew.count * seconds_a_part - seconds_each(layout), 0);
}

/// A sample keeps a whole batch out of its graph, so shares rest for as long as they have held.
static double launches_of_rest(const gs_layout *layout) {
  double share = layout->balance.has_moved ? affordable_if_uneven : affordable;
  double each = seconds_each(layout), held = (double)(layout->launches - layout->moved_at);
  double least = fmax((seconds_a_sample + cost_of_calls(layout)) / each / share, SHORTEST_REST);
  return fmax(least, fmin(held, longest_rest_seconds / each));
}

static void judge(gs_layout *layout, const double *seconds) {
  gs_reading *reading = &layout->reading;
  GS_EACH_MEMBER (member)
    reading->seconds[member] = seconds[gs_crew.at[member]] - layout->sampled * start_seconds;
  // Slices share their memory, so one that starts early or late has more of it.
  reading->noise = layout->sampled * noise_seconds *
                   (gs_devices.are_emulated       ? 0.025
                    : gs_devices_gpu_count() == 1 ? gs_crew.count
                                                  : 1);
  reading->repeats = (double)(layout->launches - layout->moved_at) / layout->sampled;
  reading->seconds_to_replan = layout->launches > GS_LONGEST_BATCH ? cost_of_calls(layout) : 0;
  gs_verdict verdict = gs_balance_judge(&layout->balance, reading);
  if (layout->balance.found_speeds)
    publish_speeds(&layout->balance);
  layout->is_at_rest = verdict.repeats > 1;
  layout->due_at =
      layout->launches + (uint64_t)(isinf(verdict.repeats) ? launches_of_rest(layout)
                                                           : verdict.repeats * layout->sampled);
  if (verdict.moves) {
    // The move itself would disturb a sample.
    layout->due_at += layout->sampled;
    layout->moved_at = layout->launches;
    gs_crew.version++;
  }
}

static void review(gs_layout *layout) {
  if (gs_sample_is_empty(&layout->sample) || layout->first_sampled)
    return;
  if (!layout->is_at_rest && layout->launches > layout->ended_at)
    gs_sample_wait(&layout->sample);
  double seconds[GS_MAX_DEVICES];
  if (gs_sample_has_ended(&layout->sample) && gs_sample_take(&layout->sample, seconds) &&
      layout->members == gs_crew.members &&
      (layout->balance.has_moved || layout->version == gs_crew.version))
    judge(layout, seconds);
}

static void complete_sample(gs_layout *layout) {
  layout->first_sampled = NULL;
  layout->ended_at = layout->launches;
}

void gs_layout_consult(gs_kernel *kernel, gs_launch *launch) {
  GS_EACH (pointer, launch->summary->pointers) {
    const gs_buffer *buffer = layouts && !kernel->layout
                                  ? gs_buffer_at(gs_pointer_argument(pointer, launch->arguments))
                                  : NULL;
    kernel->layout = buffer ? buffer->layout : kernel->layout;
  }
  gs_layout *layout = current(&kernel->layout);
  // A sample is one turn of the loop.
  if (layout && layout->first_sampled == kernel)
    complete_sample(layout);
  if (layout && !gs_is_taping())
    review(layout);
  launch->weights = gs_layout_weights(kernel);
}

static gs_layout *new_layout(const gs_kernel *kernel) {
  gs_layout *layout = hmget(layouts, kernel->record);
  if (!layout)
    hmput(layouts, kernel->record, layout = GS_NEW(gs_layout, 1));
  return layout;
}

static void join_buffers(gs_kernel *kernel, const gs_split *split) {
  GS_EACH (area, split->parts->footprint.areas) {
    gs_layout *own = current(&kernel->layout), *other = current(&area->buffer->layout);
    if (other && other != own) {
      gs_layout *older = other->launches > own->launches ? other : own;
      gs_layout *younger = older == own ? other : own;
      gs_sample_free(&younger->sample);
      younger->joined = older;
      gs_crew.version += younger->balance.has_moved || older->balance.has_moved;
    } else if (area->writes) {
      area->buffer->layout = own;
    }
  }
}

static void begin_sample(gs_layout *layout, const gs_kernel *kernel) {
  if (layout->members != gs_crew.members || !layout->balance.has_moved)
    gs_balance_start(&layout->balance, gs_crew.count, gs_crew.speeds);
  layout->members = gs_crew.members;
  layout->version = gs_crew.version;
  layout->first_sampled = kernel;
  layout->sampled = 0;
  layout->reading = (gs_reading){0};
}

static void describe(gs_reading *reading, const gs_launch *launch, const gs_split *split) {
  GS_EACH (part, split->parts) {
    double layers = INFINITY, *most = &reading->layers[part - split->parts];
    for (int axis = 0; axis < 3; axis++) {
      uint32_t length = part->blocks.last[axis] - part->blocks.first[axis] + 1;
      layers = length < launch->grid[axis] ? fmin(layers, length) : layers;
    }
    *most = fmax(*most, layers);
  }
  // What every part needs whole stays where it is.
  uint64_t bytes = 0;
  GS_EACH (area, split->parts->footprint.areas) {
    uint64_t size = area->buffer->span.end - area->buffer->span.begin;
    bytes += (uint64_t)gs_map_bytes(area->needs) < size ? size : 0;
  }
  reading->seconds_to_move_all = fmax(reading->seconds_to_move_all, gs_cost_of_moving(bytes, 1));
}

static bool is_due(const gs_layout *layout, uint64_t within) {
  return layout->first_sampled ||
         (gs_sample_is_empty(&layout->sample) &&
          (layout->launches + within >= layout->due_at || layout->members != gs_crew.members));
}

gs_sample *gs_layout_enter(gs_kernel *kernel, const gs_launch *launch, const gs_plan *plan) {
  kernel->uses_whole_crew = arrlen(plan->split.parts) == gs_crew.count;
  if (gs_settings_in_use.shares[0] || !kernel->uses_whole_crew || gs_is_crowded())
    return NULL;
  if (!kernel->layout)
    kernel->layout = new_layout(kernel);
  if (!plan->is_recalled)
    join_buffers(kernel, &plan->split);
  gs_layout *layout = current(&kernel->layout);
  // A kernel that is new to the loop may change its balance.
  if (kernel->history.splits == 1)
    layout->due_at = layout->launches;
  if (gs_is_taping() || !is_due(layout, 0) ||
      (!layout->first_sampled && kernel->history.splits == 0))
    return NULL;
  if (!layout->first_sampled)
    begin_sample(layout, kernel);
  describe(&layout->reading, launch, &plan->split);
  if (++layout->sampled == LONGEST_SAMPLE)
    complete_sample(layout);
  return &layout->sample;
}

void gs_layout_count_split(gs_kernel *kernel) {
  if (current(&kernel->layout))
    kernel->layout->launches++;
}

bool gs_layout_wants_timing(gs_kernel *kernel) {
  gs_layout *layout = current(&kernel->layout);
  if (!layout || !kernel->uses_whole_crew)
    return false;
  review(layout);
  return is_due(layout, 0) || (!layout->is_at_rest && is_due(layout, GS_LONGEST_BATCH));
}

void gs_layouts_close(void) {
  for (ptrdiff_t i = 0; i < hmlen(layouts); i++) {
    gs_sample_free(&layouts[i].value->sample);
    free(layouts[i].value);
  }
  hmfree(layouts);
}
