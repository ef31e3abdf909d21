// The state of the whole runtime, and the bracket round every intercepted call.
#pragma once

#include "runtime/device/devices.h"

/// What a call needs before it can run.
typedef enum gs_need {
  GS_NEEDS_NOTHING,
  GS_NEEDS_DRIVER,
  GS_NEEDS_INIT,
  GS_NEEDS_CONTEXT,
} gs_need;

typedef struct gs_session_state {
  gs_settings settings;
  /// In direct mode all data is on the primary for good, and calls go straight to the driver.
  bool direct;
  gs_message direct_reason;
} gs_session_state;

extern gs_session_state gs_session;

/// Takes the runtime's lock, even if it fails. gs_leave must follow.
CUresult gs_enter(gs_need need);
CUresult gs_leave(CUresult result);

/// Round a wait, so that other threads can go on.
void gs_unlock(void);
void gs_lock(void);

/// Makes every later call fail, until the context is destroyed.
CUresult gs_session_poison(CUresult error);
void gs_session_clear_error(void);

CUresult gs_api_init(unsigned flags);
CUresult gs_api_error_text(const char *text, const char **result);
