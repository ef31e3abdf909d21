// Which way of running a loop to time next. thesis-notes/cost-model.md gives the reasoning.
#pragma once

#include "runtime/plan/request.h"

/// What is known of a loop. Times are seconds a launch.
typedef struct gs_loop_facts {
  gs_tactic best;
  double seconds;    ///< Measured, under the best tactic.
  double estimate;   ///< Of its kernels on one device.
  double whole;      ///< Measured on one device; or 0.
  double batch_size; ///< In launches.
  double trial_size; ///< The launches that a trial takes.
  uint64_t bytes;    ///< Of the buffers that it uses.
  int devices;       ///< That it uses under the best tactic.
  bool is_settled;   ///< All its plans are, under that tactic.
  bool may_deepen;
  uint64_t tried; ///< By gs_tactic_bit.
} gs_loop_facts;

typedef struct gs_trial {
  gs_tactic tactic;
  uint64_t bit;
  /// When the loop has run this long, the time that the tactic could have saved pays for its trial.
  double due_after;
} gs_trial;

/// The trial that is due first. Its bit is 0 if none is worth making.
gs_trial gs_next_trial(const gs_loop_facts *facts);

/// For a tactic that names its devices.
uint64_t gs_tactic_bit(gs_tactic tactic);
