// Module variables that split kernels read. The primary's copy is the true one, since only
// visible commands write it; the other devices' copies are refreshed from it.
#pragma once

#include "runtime/device/code.h"
#include "runtime/submit/commands.h"

typedef struct gs_variable {
  const gs_field *field;
  struct {
    CUdeviceptr address;
    gs_hazards hazards;
    uint64_t version;
    uint64_t lane_id; ///< Another stream may be ordered after writes that this one was not.
  } on[GS_MAX_DEVICES];
} gs_variable;

/// Call when anything may have written to any module variable.
void gs_variables_invalidate(void);

/// Makes the copy on `device` current for the next command of `stream` there.
CUresult gs_variable_prepare(gs_variable *variable, gs_code *code, gs_stream *stream, int device);

/// Notes that the latest command of `lane` reads it.
void gs_variable_read(gs_variable *variable, gs_lane *lane);

void gs_variable_free(gs_variable *variable);
