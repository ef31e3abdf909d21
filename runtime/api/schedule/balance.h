// Shares that make the parts of a launch end together, from the times that they took.
// thesis-notes/scheduling.md gives the reasoning.
#pragma once

#include "runtime/settings.h"

enum { GS_MOST_KNOTS = 8 * GS_MAX_DEVICES };

typedef struct gs_balance {
  int count;
  double weights[GS_MAX_DEVICES]; ///< They add up to 1.
  double speeds[GS_MAX_DEVICES];
  bool has_moved;
  bool found_speeds; ///< The latest reading showed that it is the devices that differ.
  /// The work in each stretch of the grid, which runs from 0 to 1 in the order of the parts.
  int stretch_count;
  struct gs_stretch {
    double end, work;
  } stretches[GS_MOST_KNOTS];
  /// A campaign is a run of moves, each made from a reading of the one before.
  int moves, failures;
  bool is_suspected, has_new_shares, is_trying_speeds;
  double earlier_speeds[GS_MAX_DEVICES];
  double earlier_weights[GS_MAX_DEVICES], earlier_seconds[GS_MAX_DEVICES];
  double best_weights[GS_MAX_DEVICES], best_waste;
  double tolerated_waste; ///< What the last campaign could not remove.
} gs_balance;

typedef struct gs_reading {
  double seconds[GS_MAX_DEVICES];
  double layers[GS_MAX_DEVICES]; ///< Of blocks in each part. It cannot shed less than one.
  double noise;                  ///< Seconds.
  double repeats;                ///< How often this much work has run since the last move.
  double seconds_to_move_all, seconds_to_replan;
} gs_reading;

typedef struct gs_verdict {
  bool moves;
  /// The next reading is wanted after this many more repeats; infinite if there is no hurry.
  double repeats;
} gs_verdict;

void gs_balance_start(gs_balance *balance, int count, const double *speeds);
gs_verdict gs_balance_judge(gs_balance *balance, const gs_reading *reading);
