// Module variables that split kernels use. The primary's copy is the true one, and the program's
// own streams order all access to it. The other copies are refreshed from it and merged into it.
#pragma once

#include "runtime/device/code.h"
#include "runtime/submit/merge.h"

typedef struct gs_variable {
  const gs_module_variable *field;
  struct {
    CUdeviceptr address;
    gs_hazards hazards;
    uint64_t version;
    uint64_t lane_id; ///< Another stream may be ordered after writes that this one was not.
  } on[GS_MAX_DEVICES];
} gs_variable;

/// Call when anything may have written to any module variable.
void gs_variables_invalidate(void);

/// Changes with each such call.
uint64_t gs_variables_version(void);

/// Makes the copy on `device` current for the next command of `stream` there.
CUresult gs_variable_prepare(gs_variable *variable, gs_code *code, gs_stream *stream, int device);

/// In place of that, for a kernel that writes it on the first `count` devices. The caller frees
/// `merge` either way.
CUresult gs_variable_begin_merge(gs_variable *variable, gs_code *code, gs_stream *stream, int count,
                                 gs_combiner combiner, gs_merge *merge);

/// Notes that the latest command of `lane` uses it.
void gs_variable_note(gs_variable *variable, gs_lane *lane, bool writes);

void gs_variable_free(gs_variable *variable);
