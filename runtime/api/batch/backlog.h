// Launches, memsets and copies whose effects the program cannot yet see. They wait here, briefly,
// so that they can be run as one batch. Any other call flushes them first.
#pragma once

#include "runtime/api/batch/tasks.h"

enum { GS_LONGEST_BATCH = 48 };

/// Whether a launch may wait.
bool gs_backlog_is_open(void);
bool gs_backlog_is_empty(void);

CUresult gs_backlog_add_launch(CUstream handle, gs_kernel *kernel, const gs_kernel_call *call,
                               const char *arguments);
/// Runs it at once where waiting would gain nothing.
CUresult gs_backlog_add_move(CUstream handle, gs_move_task move);

/// Leaves the program's context current.
/// A failure is also the session's sticky error, since the calls have already succeeded.
CUresult gs_backlog_flush(void);
/// Not while the devices have a full batch to get through, and the rest of this one may yet come.
void gs_backlog_flush_if_due(void);
/// Flushes the tasks of any other stream.
CUresult gs_backlog_turn_to(const gs_stream *stream);

/// The factor on all its time limits.
int gs_backlog_patience(void);

/// Call before a kernel is changed or forgotten. It must be empty.
void gs_backlog_forget_kernels(void);
void gs_backlog_close(void);
