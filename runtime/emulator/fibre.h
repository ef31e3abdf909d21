// Stacks of their own for a block's threads, and the switches between them and the scheduler.
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool emu_fibres_open(void);

void emu_fibre_prepare(uint32_t index, void (*body)(void));

/// Returns when that fibre leaves.
void emu_fibre_enter(uint32_t index);
/// Returns if the running fibre is entered again.
void emu_fibre_leave(void);

bool emu_is_on_stack(uint64_t address);
