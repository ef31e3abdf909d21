#include "runtime/api/batch/loops.h"

#include "runtime/plan/deep_halos.h"
#include "support/array.h"
#include "support/hash.h"

enum { LONGEST_TURN = 16, MOST_LOOPS = 256, MOST_MEMBERS = 1 << 16, FEWEST_TURNS = 2 };
// Estimated seconds. No tactic shortens a tiny launch, and the estimate suffices for a long one.
static const double shortest_launch = 2e-6, longest_part = 300e-6, shortest_loop = 2e-3;

static gs_loop loops[MOST_LOOPS];
static int loop_count;

static struct {
  uint64_t key;
  gs_loop *value;
} *members;

static struct present_loop {
  uint64_t anchor; ///< The shapes of the batch that ends a turn.
  gs_loop *loop;
  gs_turn turn, total;
  bool enlists; ///< This turn's launches join the loop.
  struct {
    gs_buffer *key;
  } *buffers;
} present;

void gs_turn_add(gs_turn *total, const gs_turn *turn) {
  total->turns += turn->turns;
  total->batches += turn->batches;
  total->launches += turn->launches;
  total->most_parts = GS_MAX(total->most_parts, turn->most_parts);
  total->estimate += turn->estimate;
  total->was_planned |= turn->was_planned;
  total->is_unsettled |= turn->is_unsettled;
  total->may_deepen |= turn->may_deepen;
}

static uint64_t shape_of(const gs_task *task) {
  uint64_t hash = (uint64_t)task->kernel;
  for (int axis = 0; axis < 3; axis++)
    hash = gs_hash(hash, (uint64_t)task->grid[axis] << 32 | task->block[axis]);
  return hash;
}

gs_loop *gs_loop_of(const gs_task *task) {
  uint64_t shape = shape_of(task);
  return members ? hmget(members, shape) : NULL;
}

static void enlist(const gs_batch *batch, const gs_task *task) {
  uint64_t shape = shape_of(task);
  hmput(members, shape, present.loop);
  GS_EACH (pointer, task->kernel->summary->pointers) {
    __typeof__(*present.buffers) entry = {
        gs_buffer_at(gs_pointer_argument(pointer, batch->arguments + task->first_argument))};
    if (entry.key && hmgeti(present.buffers, entry.key) < 0) {
      hmputs(present.buffers, entry);
      present.loop->facts.bytes += entry.key->span.end - entry.key->span.begin;
    }
  }
}

/// Adds the batch to the turn, and returns the hash of its shapes; 0 if it has no launch.
static uint64_t tally(const gs_batch *batch) {
  uint64_t shapes = 0;
  const gs_kernel *previous = NULL;
  gs_turn *turn = &present.turn;
  GS_EACH (task, batch->tasks) {
    if (!task->kernel)
      continue;
    gs_outcome outcome = batch->results[task - batch->tasks].outcome;
    shapes = gs_hash(shapes, shape_of(task));
    turn->launches++;
    turn->most_parts = GS_MAX(turn->most_parts, outcome.parts);
    turn->estimate += outcome.instructions / gs_devices.instructions_per_second;
    turn->is_unsettled |= !outcome.is_settled;
    turn->may_deepen = turn->may_deepen || (previous && gs_is_repeatable(previous->summary));
    previous = task->kernel;
    if (present.enlists)
      enlist(batch, task);
  }
  turn->batches += shapes != 0;
  turn->was_planned |= !batch->was_replayed;
  return shapes;
}

static void anchor_at(const gs_batch *batch, uint64_t shapes) {
  hmfree(present.buffers);
  present = (struct present_loop){.anchor = shapes};
  GS_EACH (task, batch->tasks)
    if (task->kernel && !present.loop)
      present.loop = gs_loop_of(task);
}

static bool is_worth_timing(const gs_turn *total) {
  double each = total->estimate / total->launches;
  return total->turns >= FEWEST_TURNS && total->estimate >= shortest_loop &&
         each >= shortest_launch && each <= longest_part * gs_crew.count &&
         loop_count < MOST_LOOPS && hmlen(members) < MOST_MEMBERS;
}

gs_loop *gs_loops_observe(const gs_batch *batch, gs_turn *turn) {
  *turn = (gs_turn){0};
  uint64_t shapes = tally(batch);
  if (shapes == 0)
    return present.loop;
  if (shapes != present.anchor) {
    if (!present.anchor || present.turn.batches > LONGEST_TURN)
      anchor_at(batch, shapes);
    return present.loop;
  }
  *turn = present.turn;
  turn->turns = 1;
  present.turn = (gs_turn){0};
  present.enlists = false;
  if (present.loop)
    return present.loop;
  // The counts of a loop that is never worth timing must not overflow.
  if (present.total.launches > MOST_MEMBERS)
    present.total = (gs_turn){0};
  gs_turn_add(&present.total, turn);
  if (is_worth_timing(&present.total)) {
    present.loop = &loops[loop_count++];
    *present.loop = (gs_loop){.age = present.total.estimate, .unspent = present.total.estimate};
    present.enlists = true;
  }
  return present.loop;
}

void gs_loops_close(void) {
  hmfree(members);
  hmfree(present.buffers);
  present = (struct present_loop){0};
  loop_count = 0;
}
