// The state of the whole runtime, and the bracket round every intercepted call.
#pragma once

#include "runtime/api/mode.h"
#include "runtime/device/devices.h"

#include <sys/types.h>

/// What a call needs before it can run.
typedef enum gs_need {
  GS_NEEDS_NOTHING,
  GS_NEEDS_DRIVER,
  GS_NEEDS_INIT,
  GS_NEEDS_CONTEXT,
  GS_NEEDS_STREAM, ///< A context. The call flushes the backlog itself, unless it joins it.
} gs_need;

extern gs_settings gs_settings_in_use;

/// Takes the runtime's lock, even if it fails. gs_leave must follow.
CUresult gs_enter(gs_need need);
CUresult gs_leave(CUresult result);

/// Evaluates `call` between the two, if the need is met.
#define GS_LOCKED(need, call)                                                                      \
  __extension__({                                                                                  \
    CUresult entered_ = gs_enter(GS_NEEDS_##need);                                                 \
    gs_leave(entered_ == CUDA_SUCCESS ? (call) : entered_);                                        \
  })

/// Round a wait, so that other threads can go on.
void gs_unlock(void);
void gs_lock(void);

/// For an exit handler that `owner` registered; gs_leave follows if this is true. It fails in a
/// forked child, and after a second or two: another thread may be blocked in a call for good.
bool gs_enter_at_exit(pid_t owner);

/// Makes every later call fail, until the context is destroyed.
CUresult gs_session_poison(CUresult error);
CUresult gs_session_error(void);
void gs_session_clear_error(void);

CUresult gs_api_init(unsigned flags);
CUresult gs_api_error_text(const char *text, const char **result);

/// Objects that refer to peer copies or the like call this as they are loaded.
void gridsplit_uses_several_gpus(void);
