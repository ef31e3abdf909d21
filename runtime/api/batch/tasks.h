// Calls that were put off, and are run together. All of one batch are in one stream.
#pragma once

#include "runtime/api/dispatch.h"

/// A linear copy or memset of the program's buffers.
typedef struct gs_move_task {
  CUdeviceptr to;   ///< Outside the window, it is a landing: see gs_submit_to_landing.
  CUdeviceptr from; ///< 0 for a memset.
  size_t size;
  unsigned value;
  int element_size;
} gs_move_task;

/// Tasks are compared byte by byte, so this has no padding.
typedef struct gs_task {
  gs_kernel *kernel; ///< NULL for a move.
  CUfunction function;
  uint32_t grid[3], block[3];
  unsigned shared_bytes;
  int first_argument;
  uint64_t is_coarse;
  gs_tactic tactic;
  gs_move_task move;
} gs_task;

typedef struct gs_task_result {
  gs_outcome outcome;
  ptrdiff_t end_node; ///< The length of the running tape after it.
} gs_task_result;

typedef struct gs_batch {
  gs_stream *stream;
  bool is_full, follows_full; ///< No other call ended it; nor the one before.
  gs_task *tasks;
  char *arguments;         ///< Of all launches, each packed as its summary says.
  gs_task_result *results; ///< Once it has run.
  bool was_replayed;
  gs_seal *seals; ///< That its plans rested on.
} gs_batch;

/// A footprint costs more to work out than a tiny launch does to run. While there is one device and
/// one stream it buys nothing either, so most such launches go without.
void gs_tasks_coarsen(gs_batch *batch);
void gs_tasks_forget_streams(void);

/// Runs them one by one. `tape` is the one that is running; or NULL.
CUresult gs_tasks_run(gs_batch *batch, const gs_tape *tape);
CUresult gs_move_task_run(gs_stream *stream, gs_move_task move);

/// The request for a launch, which points into the batch.
gs_launch gs_task_request(const gs_batch *batch, const gs_task *task);

/// Appends to the stb_ds array `*key` all that the plans of these tasks depend on, but for where
/// the data is. Its length stays a multiple of 8.
void gs_tasks_add_key(char **key, const gs_batch *batch, const gs_task *tasks, ptrdiff_t count);
uint64_t gs_key_hash(const char *key);
