// Every access of the running kernel to global memory: its backing, its rights and, with
// `check=1`, its place in the footprint.
#pragma once

#include <stdbool.h>
#include <stdint.h>

void emu_watch_begin(void);

/// If the kernel `completed`, also checks that it wrote all that it had to.
void emu_watch_end(bool completed);

void *emu_access(uint64_t address, uint64_t size, uint64_t rights);
