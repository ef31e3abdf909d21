// When memory is short, a box is taken apart at its wide gaps, so that those get no backing.
#pragma once

#include "runtime/memory/buffers.h"
#include "runtime/memory/patches.h"

/// Whether the gaps of this step of the box are to be left out.
bool gs_has_wide_gaps(const gs_box *box, int step);

/// Adds what needs backing, within `limits`, to an stb_ds array.
void gs_stretches_add(gs_span **spans, const gs_box *box, gs_span limits);

/// gs_map_patches for a map of the buffer, as addresses. The hull of each is worth backing.
gs_patch *gs_stretches_of(const gs_buffer *buffer, const gs_run *map);
