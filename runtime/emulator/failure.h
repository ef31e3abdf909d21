// `fail=N`: one call goes wrong, in a way that it can on a real machine.
#pragma once

#include "runtime/emulator/context.h"

extern uint64_t emu_calls;

/// Counts a call, under the emulator's lock. The chosen one gives `refusal` and has no effect. If
/// it has no refusal of its own, the current context suffers a fault just before it.
CUresult emu_count_call(const char *name, CUresult refusal);
