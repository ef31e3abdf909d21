#include "runtime/api/batch/tuner.h"

#include "runtime/api/batch/loops.h"
#include "runtime/api/session.h"
#include "runtime/submit/stopwatch.h"
#include "support/array.h"

enum { MOST_WARM_UP_TURNS = 6, FEWEST_LAUNCHES = 24, SAMPLES = 2 };
static const double shortest_sample = 2e-3;
// A tactic replaces the best if it takes less than this share of its time.
static const double clear_win = 0.98;
// With a first sample this much slower than the best, there is no second.
static const double hopeless = 1.2;
// A loop whose estimated work changes by this factor is timed afresh.
static const double drift = 1.5;
// So is one that has become this many times older, in case an early time was spoiled.
static const double ageing = 16;

/// The timing of the present loop under its present tactic.
static struct timing {
  gs_loop *loop; ///< NULL if none is being timed.
  int laps;
  gs_turn lap; ///< The turns since the last lap.
  double seconds;
} timing;

void gs_tuner_choose(gs_batch *batch) {
  int depth = gs_settings_in_use.halo_depth;
  GS_EACH (task, batch->tasks) {
    const gs_loop *loop = task->kernel ? gs_loop_of(task) : NULL;
    task->tactic = loop ? loop->tactic : (gs_tactic){0};
    task->tactic.halo_depth = depth ? depth : task->tactic.halo_depth;
  }
}

static void start_timing(gs_loop *loop, gs_tactic tactic) {
  loop->tactic = tactic;
  timing = (struct timing){.loop = loop};
}

static void stop_timing(void) {
  if (timing.loop)
    timing.loop->tactic = timing.loop->facts.best;
  timing.loop = NULL;
}

static void conclude(gs_loop *loop, const gs_turn *lap) {
  gs_loop_facts *facts = &loop->facts;
  if (lap->most_parts == 1)
    facts->whole = timing.seconds;
  // A settled estimate has done as the tactic would.
  if (!lap->is_unsettled && (!loop->tactic.devices || loop->tactic.devices == lap->most_parts))
    facts->tried |= gs_tactic_bit((gs_tactic){lap->most_parts, loop->tactic.halo_depth});
  if (facts->seconds == 0 || timing.seconds < clear_win * facts->seconds) {
    facts->best = loop->tactic;
    facts->seconds = timing.seconds;
    facts->devices = lap->most_parts;
    facts->is_settled = !lap->is_unsettled;
  }
  facts->estimate = lap->estimate / lap->launches;
  facts->batch_size = (double)lap->launches / lap->batches;
  facts->trial_size = (SAMPLES + 2.0) * lap->launches;
  facts->may_deepen = lap->may_deepen && !gs_settings_in_use.halo_depth;
  loop->trial = gs_next_trial(facts);
  loop->age_at_timing = loop->age;
  stop_timing();
}

static bool is_long_enough(const gs_loop *loop, const gs_turn *lap, const gs_turn *latest) {
  if (timing.laps == 0)
    return lap->launches >= FEWEST_LAUNCHES &&
           (!latest->was_planned || lap->turns >= MOST_WARM_UP_TURNS || lap->most_parts == 1);
  double seconds = loop->facts.seconds > 0 ? loop->facts.seconds * lap->launches : lap->estimate;
  return lap->launches >= FEWEST_LAUNCHES && seconds >= shortest_sample;
}

static void go_on_timing(gs_loop *loop, const gs_turn *turn, gs_stream *stream) {
  gs_turn_add(&timing.lap, turn);
  if (!is_long_enough(loop, &timing.lap, turn))
    return;
  gs_turn lap = timing.lap;
  double seconds = 0;
  timing.lap = (gs_turn){0};
  if (gs_stopwatch_lap(stream, &seconds) != CUDA_SUCCESS) {
    loop->is_given_up = true;
    stop_timing();
    return;
  }
  if (timing.laps++ == 0)
    return;
  seconds /= lap.launches;
  timing.seconds = timing.laps == 2 ? seconds : GS_MIN(timing.seconds, seconds);
  if (timing.laps > SAMPLES ||
      (loop->facts.seconds > 0 && seconds > hopeless * loop->facts.seconds))
    conclude(loop, &lap);
}

/// Forgets the times that no longer describe the loop.
static void review(gs_loop *loop, const gs_turn *turn) {
  gs_loop_facts *facts = &loop->facts;
  double change = turn->estimate / turn->launches / facts->estimate;
  if (change > drift || change < 1 / drift)
    *facts = (gs_loop_facts){.bytes = facts->bytes};
  else if (loop->age > ageing * loop->age_at_timing)
    *facts = (gs_loop_facts){.bytes = facts->bytes, .best = facts->best};
  else if (!facts->best.devices && facts->devices != turn->most_parts)
    facts->seconds = 0;
  loop->tactic = facts->best;
}

static void forget_times(gs_loop *loop) {
  gs_tactic best = loop->crew_members == gs_crew.members ? loop->facts.best : (gs_tactic){0};
  loop->facts = (gs_loop_facts){.bytes = loop->facts.bytes, .best = best};
  loop->crew_members = gs_crew.members;
  stop_timing();
}

static void end_turn(gs_loop *loop, const gs_turn *turn, gs_stream *stream) {
  double seconds = loop->facts.seconds > 0 ? loop->facts.seconds * turn->launches : turn->estimate;
  loop->age += seconds;
  loop->unspent += seconds;
  if (loop->crew_version != gs_crew.version) {
    loop->crew_version = gs_crew.version;
    // A trial whose shares have changed starts again. Any other time is out of date.
    if (timing.loop == loop && loop->crew_members == gs_crew.members)
      start_timing(loop, loop->tactic);
    else
      forget_times(loop);
  }
  if (timing.loop == loop) {
    go_on_timing(loop, turn, stream);
    return;
  }
  if (loop->facts.seconds > 0)
    review(loop, turn);
  if (loop->is_given_up)
    return;
  if (loop->facts.seconds == 0) {
    start_timing(loop, loop->facts.best);
  } else if (loop->trial.bit && loop->unspent >= loop->trial.due_after) {
    loop->facts.tried |= loop->trial.bit;
    loop->unspent = 0;
    start_timing(loop, loop->trial.tactic);
  }
}

void gs_tuner_observe(const gs_batch *batch) {
  if (gs_settings_in_use.split != GS_SPLIT_AUTO)
    return;
  gs_turn turn;
  gs_loop *loop = gs_loops_observe(batch, &turn);
  if (loop != timing.loop)
    stop_timing();
  if (loop && turn.launches > 0)
    end_turn(loop, &turn, batch->stream);
}

void gs_tuner_close(void) {
  timing.loop = NULL;
  gs_loops_close();
  gs_stopwatch_close();
}
