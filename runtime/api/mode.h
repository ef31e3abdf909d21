// Whether the runtime tracks the program's memory, or has handed it to code that it cannot see.
#pragma once

#include "runtime/device/driver.h"

typedef enum gs_mode_kind {
  GS_TRACKING, ///< Data may be on any device.
  GS_RESTING,  ///< All data is on the primary and calls go straight to the driver, until a split.
  GS_DIRECT,   ///< The same, for good.
} gs_mode_kind;

typedef struct gs_mode_state {
  gs_mode_kind kind;
  gs_message reason;  ///< For GS_DIRECT, and for one device.
  int holds;          ///< Library calls and stream captures in progress. Each keeps the rest going.
  uint64_t rests;     ///< Counts the holds that there have been.
  bool has_run_blind; ///< Some kernel with unknown accesses has been launched.
  bool shows_all_devices;
} gs_mode_state;

extern gs_mode_state gs_mode;

static inline bool gs_is_tracking(void) {
  return gs_mode.kind == GS_TRACKING;
}

/// Gathers all data on the primary, where it stays at least until gs_mode_release. The program's
/// context must be current.
CUresult gs_mode_hold(void);
void gs_mode_release(void);

/// Ends a rest, so that a launch can be split.
CUresult gs_mode_resume(void);

/// With one device, nothing is tracked unless memory runs short.
void gs_mode_rest_alone(void);

CUresult gs_mode_go_direct(const char *format, ...) __attribute__((format(printf, 1, 2)));

/// For a program that picks among several GPUs itself.
CUresult gs_mode_leave_alone(void);
