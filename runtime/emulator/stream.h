// The emulator's streams and events.
#pragma once

#include "runtime/emulator/scheduler.h"

/// Resolves the default streams, in the current context.
CUresult emu_stream_find(CUstream handle, emu_stream **stream);

/// As emu_stream_find, for work that must be queued with the stream's own context current.
CUresult emu_stream_for_work(CUstream handle, emu_stream **stream);

/// Takes the emulator's lock itself.
CUresult emu_finish_context(emu_context *context);

emu_stream *emu_stream_new(emu_context *context, unsigned flags);
/// Frees the destroyed streams whose work is done.
void emu_streams_sweep(void);
void emu_streams_reset(const emu_context *context);
