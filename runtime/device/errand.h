// Slow set-up that a thread of its own does, while the program goes on.
#pragma once

#include "runtime/device/driver.h"

#include <pthread.h>
#include <stdatomic.h>

/// It starts as zeros. `work` touches nothing that another thread uses before gs_errand_finish.
typedef struct gs_errand {
  CUresult (*work)(void *argument);
  void *argument;
  pthread_t thread;
  CUresult result;
  bool is_started, has_thread;
  atomic_bool is_done;
} gs_errand;

/// Does nothing if it has been started.
void gs_errand_start(gs_errand *errand, CUresult (*work)(void *), void *argument);
/// Waits for one that has been started, and gives its result.
CUresult gs_errand_finish(gs_errand *errand);
