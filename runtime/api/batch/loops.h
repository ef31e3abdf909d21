// The program's loops: batches that come round again, and the launches that belong to them.
#pragma once

#include "runtime/api/batch/tasks.h"
#include "runtime/plan/tactics.h"

typedef struct gs_loop {
  gs_tactic tactic; ///< For its launches now.
  gs_loop_facts facts;
  gs_trial trial;                      ///< The next.
  double age, age_at_timing;           ///< The seconds that it has run.
  double unspent;                      ///< Those since its last trial.
  uint64_t crew_version, crew_members; ///< That its times are for.
  bool is_given_up;
} gs_loop;

/// What happened from one batch until its like came again; or in several such turns.
typedef struct gs_turn {
  int turns, batches, launches, most_parts;
  double estimate; ///< Of its kernels' seconds on one device.
  bool was_planned, is_unsettled, may_deepen;
} gs_turn;

void gs_turn_add(gs_turn *total, const gs_turn *turn);

/// The loop that a launch of this kernel and shape belongs to; or NULL.
gs_loop *gs_loop_of(const gs_task *task);

/// The loop that the program is in, if that is worth timing. `turn` is zeros unless one has just
/// ended. Loops last until gs_loops_close.
gs_loop *gs_loops_observe(const gs_batch *batch, gs_turn *turn);

void gs_loops_close(void);
