// Runs a grid: its blocks one after another, and a block's threads in turn between barriers.
#pragma once

#include "analysis-db/box.h"
#include "runtime/emulator/fibre.h"
#include "runtime/emulator/module.h"

typedef struct emu_launch {
  const emu_function *function;
  uint32_t grid[3], block[3];
  const gs_box *boxes; ///< The footprint to check against, or NULL.
  size_t box_count;
  uint64_t shift;
  const void *arguments;
  double least_duration; ///< If its threads did nothing.
} emu_launch;

/// What the running thread's special registers read.
typedef struct emu_position {
  const emu_launch *launch;
  uint32_t block[3];
  uint32_t thread[3];
  uint32_t rank; ///< Of the thread in its block.
} emu_position;

extern emu_position emu_running;

/// The instructions that a grid ran. Zeros, unless `work=counted`.
typedef struct emu_work {
  uint64_t total, longest_thread;
} emu_work;

CUresult emu_grid_run(const emu_launch *launch, emu_work *work);

/// For the running thread to call.
void emu_barrier(void);
/// A barrier that also counts the threads for which `vote` is true.
uint32_t emu_barrier_count(bool vote);
void emu_yield(void);
void emu_exit(void);

enum { EMU_WARP = 32 };

typedef struct emu_exchange {
  uint32_t lanes; ///< Those that took part.
  uint64_t values[EMU_WARP];
} emu_exchange;

/// Waits for the lanes of `mask`, and gives what each of them offered. With no mask, takes the
/// lanes that have got to such a call when the warp can go no further.
const emu_exchange *emu_warp_exchange(uint32_t mask, uint64_t value);

_Noreturn void emu_fault(CUresult error);
