// What planning is told of a launch.
#pragma once

#include "analysis-db/evaluate.h"
#include "runtime/memory/seals.h"

/// How many parts lie along each axis of the grid.
typedef struct gs_cut {
  int along[3];
} gs_cut;

static inline int gs_cut_parts(gs_cut cut) {
  return cut.along[0] * cut.along[1] * cut.along[2];
}

/// What a kernel's earlier splits were, which saves most searches.
typedef struct gs_history {
  gs_cut cut;
  uint64_t splits;
  uint64_t usual_bytes; ///< That the cut moves.
  uint64_t sizes;       ///< A hash of the grid and the scalars, at the latest search.
} gs_history;

/// After a search that left a launch whole, the kernel runs a while with no other: a search can
/// cost more than many launches. Times are estimated seconds of its own work.
typedef struct gs_lull {
  double left, length;
  double gain_share; ///< Of a launch's time, what a split would save.
  bool is_unsafe;
  gs_message reason;
} gs_lull;

/// What an inspector found: the addresses that each part's indirect accesses reach.
typedef struct gs_answer {
  int *devices;      ///< Of each part,
  gs_blocks *blocks; ///< and its blocks.
  gs_span *ranges;   ///< Of each probe, part after part.
  uint64_t serial;
  gs_seal *seals; ///< On all that the addresses were computed from.
} gs_answer;

/// How the launches of a loop are run.
typedef struct gs_tactic {
  int devices;    ///< 0 leaves each launch to the estimate.
  int halo_depth; ///< The launches that one exchange serves. 0 is as 1.
} gs_tactic;

typedef struct gs_launch {
  const gs_summary *summary; ///< NULL if nothing is known of the kernel.
  const char *arguments;     ///< Packed as the summary says.
  const uint32_t *grid, *block;
  const char *obstacle; ///< A reason to run whole that the summary does not give; or NULL.
  bool is_visible;      ///< It has effects that no footprint covers.
  bool always_split;
  bool gathers_again; ///< A library is in use, and its next call would undo the split.
  bool runs_beside;   ///< It is to run whole, on a device that is idle while others are busy.
  bool follows_data;  ///< If it runs whole, it may do so wherever its data is.
  bool may_inspect;
  double seconds_a_part; ///< What planning each part of a split has been taking.
  const gs_lull *lull;
  int fewest_devices; ///< What recent launches wanted. With fewer, the data would swing to and fro.
  bool is_batched, is_pipelined; ///< If so, the host prepares the next launches meanwhile.
  bool is_coarse; ///< It runs whole, and counts as using all that its pointers reach, at any
                  ///< scalars.
  gs_tactic tactic;
  int devices; ///< Planning sets it: the most that this launch is split over. 0 is all.
  /// The seconds that this kernel has lost by running whole; or minus those lost by splitting.
  double credit;
  gs_history history;
  const double *weights;      ///< Of the crew's shares, if those have been balanced; or NULL.
  uint64_t variables_version; ///< Grows when a variable that it only reads may have changed.
  const gs_answer *answer;    ///< One that still holds; or NULL.
  /// The plan of an equal launch, made with the same buffers; or NULL.
  const struct gs_plan *recalled;
  const struct gs_plan *given; ///< One that is to be taken as it is; or NULL.
} gs_launch;
