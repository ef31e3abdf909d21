// Graphs that are built from kernel nodes, which may be on several devices.
#pragma once

#include "runtime/emulator/scheduler.h"

/// All under the emulator's lock.
emu_graph *emu_nodes_instantiate(const emu_graph *graph);
void emu_nodes_launch(emu_graph *executable, emu_stream *stream);
void emu_nodes_free(emu_graph *graph);
