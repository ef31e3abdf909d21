// Finds the program's loops, times them under several tactics while they run, and keeps the
// fastest.
#pragma once

#include "runtime/api/batch/tasks.h"

/// Gives each launch its tactic.
void gs_tuner_choose(gs_batch *batch);
/// Call once the batch has run. During a trial, it may wait for the devices.
void gs_tuner_observe(const gs_batch *batch);

void gs_tuner_close(void);
