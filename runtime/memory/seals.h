// Seals tell whether some bytes of a buffer have been written since a certain moment.
#pragma once

#include "runtime/memory/buffers.h"

typedef struct gs_seal {
  gs_span span;
  uint64_t serial;
} gs_seal;

gs_seal gs_seal_put(gs_range range);

/// False once the bytes may have been written, or their buffer is freed.
bool gs_seal_is_intact(gs_seal seal);

/// Whether a write to `set` would break it.
bool gs_seal_is_touched(gs_seal seal, const gs_buffer *buffer, const gs_run *set);

void gs_seals_break(gs_buffer *buffer, const gs_run *set);

/// Every write goes through here. It applies `rule` to the holders.
void gs_buffer_write(gs_buffer *buffer, const gs_run *set, gs_rule *rule, int device);
