// Makes one device's copy of some bytes hold what several parts wrote to their own copies.
#pragma once

#include "runtime/submit/commands.h"

typedef struct gs_merge_source {
  int device;
  gs_use copy;    ///< What the part writes.
  gs_use outbox;  ///< The same, unless that is outside the window, which is all that links reach.
  gs_use landing; ///< On the owner, if that has no link to the device.
} gs_merge_source;

typedef struct gs_merge {
  gs_combiner combiner;
  int owner;
  gs_use target;
  gs_use snapshot; ///< For stores: the bytes as all devices had them before the launch.
  gs_merge_source *sources;
} gs_merge;

/// Call before the parts, when the owner's bytes are current.
CUresult gs_merge_begin(gs_merge *merge, gs_stream *stream, int owner, gs_use target,
                        gs_combiner combiner);

/// For stores, the copy must be as the snapshot before the part runs.
CUresult gs_merge_add_source(gs_merge *merge, int device, gs_use copy);

/// Call just before the device's part. A reduction's initial value must count once: on the owner.
CUresult gs_merge_clear(const gs_merge *merge, gs_stream *stream, int device);

/// Call after the parts.
CUresult gs_merge_finish(const gs_merge *merge, gs_stream *stream);

void gs_merge_free(gs_merge *merge);
