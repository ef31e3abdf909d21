#include "runtime/api/schedule/placing.h"

#include "runtime/api/schedule/rebinding.h"
#include "runtime/api/schedule/timetable.h"
#include "runtime/api/verify/verify.h"
#include "runtime/device/helpers.h"
#include "runtime/memory/patches.h"
#include "runtime/plan/cost.h"
#include "runtime/submit/holds.h"
#include "support/array.h"

#include <math.h>

// Of a launch's time: a smaller gain is not worth a move, nor a smaller loss worth remembering.
static const double least_gain = 0.15;
// An estimate is at the peak rate, which few kernels come within this factor of.
static const double usual_underestimate = 3;
// What an unmeasured launch is booked for, so that others can be seen to overlap it.
static const double unknown_seconds = 10e-6;

static struct placing {
  bool has_moved;
  double regret;  ///< The seconds lost so far by keeping launches with their data.
  double caution; ///< Grows with each move that regret pays for, in case such moves recur.
} state;

typedef struct whole_launch {
  gs_parts_job job;
  gs_part *part;
  gs_readiness ready;
  double seconds;
} whole_launch;

bool gs_placing_follows_data(void) {
  return state.has_moved && !gs_is_crowded();
}

/// Only the primary has the true copy of a variable, and code that is loaded already.
static bool may_leave_primary(const gs_launch *launch) {
  return !launch->obstacle && !launch->is_coarse && !gs_writes_variables(launch->summary) &&
         gs_holds_are_over_now();
}

static double seconds_to_fetch(gs_part *part, int device) {
  gs_part_move(part, device);
  return gs_cost_of_moving(gs_memory_stale_bytes(device, &part->footprint), 1);
}

static double seconds_to_return(const gs_part *part) {
  uint64_t bytes = 0;
  GS_EACH (area, part->footprint.areas)
    bytes += gs_map_bytes(area->writes);
  return gs_cost_of_moving(bytes, 1);
}

static bool open_if_it_pays(void) {
  gs_devices_expect_work(state.regret);
  double cost = gs_devices_seconds_to_open();
  if (state.regret <= cost)
    return false;
  gs_devices_open_all();
  gs_helpers_load();
  return true;
}

/// A move that does not pay at once may over many launches. It is made when its cost has been lost.
static bool move_pays(const whole_launch *work, int home, int other, double gain) {
  double back = seconds_to_return(work->part) + GS_HANDING_SECONDS;
  double cost = seconds_to_fetch(work->part, other) + back - seconds_to_fetch(work->part, home);
  if (gain > cost && back < work->seconds)
    return true;
  if (state.regret < (1 + state.caution) * cost)
    return false;
  state.regret -= (1 + state.caution) * fmax(cost, 0);
  state.caution += (1 + state.caution) / gs_crew.count;
  return true;
}

/// The member on which it would end first, if that is before `*end`; else `otherwise`.
static int earliest_device(gs_readiness ready, double seconds, double *end, int otherwise) {
  GS_EACH_MEMBER (member) {
    double own = gs_timetable_end_on(gs_crew.at[member], ready, seconds);
    otherwise = own < *end ? gs_crew.at[member] : otherwise;
    *end = GS_MIN(*end, own);
  }
  return otherwise;
}

/// The head of a branch may be short, and it is those after it that gain. So a launch that would
/// have to wait goes back to where it ran before.
static int habitual_device(const whole_launch *work, int home, double at_home) {
  int last = state.has_moved ? gs_memory_last_writer(&work->part->footprint) : -1;
  return last >= 0 && last != home &&
                 gs_timetable_end_on(last, work->ready, work->seconds) +
                         seconds_to_fetch(work->part, last) + GS_SHORTEST_PLACED_SECONDS <
                     at_home
             ? last
             : home;
}

static int best_device(const whole_launch *work, int home, bool must_move) {
  double at_home = gs_timetable_end_on(home, work->ready, work->seconds);
  double end = at_home - fmax(least_gain * work->seconds, GS_HANDING_SECONDS);
  int best =
      work->ready.time < end ? earliest_device(work->ready, work->seconds, &end, home) : home;
  if (best == home || gs_is_crowded())
    return home;
  if (gs_devices.open_count < gs_devices.count && (!open_if_it_pays() || !gs_is_in_crew(best)))
    return home;
  int habitual = habitual_device(work, home, at_home);
  if (habitual != home &&
      gs_timetable_end_on(habitual, work->ready, work->seconds) <= end + GS_SHORTEST_PLACED_SECONDS)
    return habitual;
  return must_move || move_pays(work, home, best, at_home - end) ? best : home;
}

bool gs_is_sooner_whole(gs_kernel *kernel, const gs_launch *launch, const gs_plan *plan) {
  if (gs_timetable_is_empty() || launch->always_split || launch->given ||
      launch->summary->follows_pointers || gs_devices.open_count == 1 || !may_leave_primary(launch))
    return false;
  gs_readiness ready = {.device = -1};
  double moving = 0, end = INFINITY;
  GS_EACH (part, plan->split.parts) {
    gs_readiness own = gs_timetable_readiness(&part->footprint);
    ready = own.time >= ready.time ? own : ready;
    moving += 2 * seconds_to_return(part);
  }
  gs_pace_review(&kernel->pace, false);
  gs_pace_expect(&kernel->pace, plan->instructions);
  kernel->pace.is_wanted =
      kernel->pace.seconds == 0 && ready.time + GS_SHORTEST_PLACED_SECONDS < gs_timetable_end();
  double seconds = kernel->pace.seconds > 0 ? kernel->pace.expected
                                            : usual_underestimate * plan->instructions /
                                                  gs_devices.instructions_per_second;
  earliest_device(ready, seconds, &end, 0);
  return end + moving + GS_SHORTEST_PLACED_SECONDS <
         gs_timetable_end() + seconds / gs_crew.power[arrlen(plan->split.parts)];
}

static void choose_device(whole_launch *work, const gs_launch *launch) {
  int device = 0;
  if (may_leave_primary(launch)) {
    int home =
        launch->follows_data ? gs_memory_nearest_device(&work->part->footprint) : gs_crew.at[0];
    device = best_device(work, home, launch->runs_beside);
    state.has_moved |= device != home;
  }
  gs_part_move(work->part, device);
  if (device > 0 && gs_leave_out_the_unfit(&work->job))
    gs_part_move(work->part, gs_crew.at[0]);
}

static void book(const whole_launch *work) {
  double lost =
      gs_timetable_book(&work->part->footprint, work->part->device, work->ready, work->seconds);
  if (work->seconds < GS_SHORTEST_PLACED_SECONDS)
    return;
  state.regret = fmax(state.regret + lost - least_gain * work->seconds, 0);
  state.caution *= state.regret > 0 ? 1 : 0.999;
}

static CUresult run_on_primary(const whole_launch *work) {
  gs_stream *stream = work->job.stream;
  gs_part_move(work->part, 0);
  // Other devices will wait for what comes before it, or for it, and should wait for no more.
  bool is_fenced = state.has_moved && work->seconds >= GS_SHORTEST_PLACED_SECONDS;
  GS_TRY(is_fenced ? gs_submit_mark(stream, 0) : CUDA_SUCCESS);
  GS_TRY(gs_run_whole(&work->job));
  return is_fenced ? gs_submit_mark(stream, 0) : CUDA_SUCCESS;
}

static CUresult run(whole_launch *work) {
  if (work->part->device == 0)
    return run_on_primary(work);
  gs_verify_before(&work->job);
  CUresult result = gs_parts_prepare(&work->job) == CUDA_SUCCESS
                        ? gs_verify_after(&work->job, gs_parts_run(&work->job))
                        : run_on_primary(work);
  gs_parts_free(&work->job);
  return result;
}

CUresult gs_place_and_run(gs_parts_job job, const gs_launch *launch, gs_plan *plan) {
  gs_pace *pace = &job.kernel->pace;
  whole_launch work = {.job = job, .part = plan->split.parts};
  work.ready = gs_timetable_readiness(&work.part->footprint);
  if (gs_crew.count > 1 && !launch->is_coarse) {
    gs_pace_review(pace, pace->seconds == 0 && work.ready.time < gs_timetable_end());
    gs_pace_expect(pace, plan->whole_instructions);
    work.job.sample = gs_pace_enter(pace, plan->whole_instructions);
    work.seconds = pace->seconds > 0 ? pace->expected : unknown_seconds;
  }
  choose_device(&work, launch);
  GS_TRY(run(&work));
  bool is_long = work.seconds >= GS_SHORTEST_PLACED_SECONDS;
  if (is_long || gs_pace_is_being_timed(pace) || !gs_timetable_is_empty())
    book(&work);
  plan->is_settled &= !gs_pace_is_being_timed(pace) && !(is_long && state.regret > work.seconds);
  return CUDA_SUCCESS;
}

void gs_placing_close(void) {
  state = (struct placing){0};
  gs_timetable_clear();
}
