// Module variables that split kernels use. The primary's copy is the true one, and the program's
// own streams order all access to it. The other copies are refreshed from it and merged into it.
#pragma once

#include "runtime/device/code.h"
#include "runtime/submit/merge.h"

typedef struct gs_variable {
  const gs_module_variable *field;
  uint64_t writes; ///< By kernels that are known to write it.
  struct {
    CUdeviceptr address;
    gs_hazards hazards;
    uint64_t version;
    uint64_t lane_id; ///< Another stream may be ordered after writes that this one was not.
  } on[GS_MAX_DEVICES];
} gs_variable;

/// Call after a command on `lane` that may write `variable`; any variable, if that is NULL. `lane`
/// is NULL if the command is not tracked.
void gs_variables_note_write(gs_variable *variable, gs_lane *lane);

/// Call once before a launch that uses variables. A write in another stream may land at any time,
/// so no copy is trusted twice until that is over.
void gs_variables_review(const gs_stream *stream);

/// Grows when it may have been written.
uint64_t gs_variable_version(const gs_variable *variable);

void gs_variables_close(void);

/// Makes the copy on `device` current for the next command of `stream` there.
CUresult gs_variable_prepare(gs_variable *variable, gs_code *code, gs_stream *stream, int device);

/// After that, for the bytes that a kernel writes on the first `count` members. The caller frees
/// `merge` either way.
CUresult gs_variable_begin_merge(gs_variable *variable, gs_code *code, gs_stream *stream, int count,
                                 const gs_module_variable *use, gs_merge *merge);

/// Appends a kernel's use of it to the stb_ds array `*uses`.
void gs_variable_add_use(gs_use **uses, gs_variable *variable, int device, bool writes);

void gs_variable_free(gs_variable *variable);
