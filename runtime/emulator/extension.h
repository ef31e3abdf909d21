// What the emulator offers beyond the Driver API.
#pragma once

#include "analysis-db/box.h"

/// Whether `check=1` or `record=1` is set.
bool gridsplit_emulator_checks(void);

/// False under `execute=0`.
bool gridsplit_emulator_executes(void);

/// The host's seconds on the virtual clock.
double gridsplit_emulator_now(void);

/// Gives the footprint of the next launch. Each box's offset, plus `shift`, is an address.
void gridsplit_emulator_expect(const gs_box *boxes, size_t count, uint64_t shift);
