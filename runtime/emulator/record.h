// `record=1`: the fewest bytes that any runtime could move between devices for the same parts.
//
// It follows which devices hold each byte of the window, from the kernels' own accesses alone. Work
// then runs in the order of its submission, so that this does not depend on the seed.
#pragma once

#include <stdbool.h>
#include <stdint.h>

/// A kernel's access, or the target of an upload, a memset or a copy within one device.
void emu_record_access(uint64_t address, uint64_t size, bool reads, bool writes);
