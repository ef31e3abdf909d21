// A launch that has been checked as the driver checks it, with a copy of its arguments.
#pragma once

#include "runtime/emulator/grid.h"
#include "runtime/emulator/scheduler.h"

/// Comes first in a call that makes a launch. The expected footprint ends with the call, even if
/// that fails.
#define EMU_TAKE_FOOTPRINT()                                                                       \
  __attribute__((cleanup(emu_forget_footprint))) const char footprint_ = 0
void emu_forget_footprint(const char *unused);

/// For the current context, under the emulator's lock. The caller frees `*launch`.
CUresult emu_launch_new(emu_launch **launch, const CUDA_KERNEL_NODE_PARAMS *given);

emu_launch *emu_launch_copy(const emu_launch *launch);

/// A task with a copy of its own.
emu_task emu_launch_task(const emu_launch *launch);
