// Graphs, as far as stream capture makes them.
#pragma once

#include "runtime/emulator/scheduler.h"

/// A stream that waits for an event of a capture becomes part of it.
CUresult emu_capture_join(emu_stream *stream, uint64_t capture_id);

/// For a call that the emulator cannot capture. Takes the emulator's lock itself.
CUresult emu_require_no_capture(CUstream handle);

/// For a call that is forbidden while any stream is captured in global mode. It then fails.
CUresult emu_ruin_global_captures(void);
