#include "runtime/api/mode.h"

#include "runtime/api/batch/backlog.h"
#include "runtime/device/capacity.h"
#include "runtime/memory/coherence.h"
#include "runtime/memory/variables.h"
#include "runtime/submit/legacy.h"
#include "support/array.h"

#include <stdarg.h>
#include <stdio.h>

gs_mode_state gs_mode;

static CUresult gather(void) {
  if (!gs_is_tracking() || gs_devices.open_count == 0)
    return CUDA_SUCCESS;
  gs_devices_enter();
  GS_TRY(gs_backlog_flush());
  GS_TRY(gs_memory_gather());
  // Unseen code uses streams that the runtime does not know, so only the host can order it. The
  // lock stays taken, so that no other thread queues split work meanwhile.
  GS_TRY(gs_devices_synchronize());
  gs_devices_leave();
  return CUDA_SUCCESS;
}

CUresult gs_mode_hold(void) {
  GS_TRY(gather());
  if (gs_devices.at[0].slice) {
    gs_devices_enter();
    GS_TRY(gs_legacy_order_all());
  }
  gs_mode.kind = GS_MAX(gs_mode.kind, GS_RESTING);
  gs_mode.holds++;
  gs_mode.rests++;
  return CUDA_SUCCESS;
}

void gs_mode_release(void) {
  gs_mode.holds--;
}

CUresult gs_mode_resume(void) {
  if (gs_mode.kind == GS_RESTING) {
    GS_TRY(gs_device_synchronize(0));
    gs_variables_note_write(NULL, NULL);
    gs_mode.kind = GS_TRACKING;
  }
  return CUDA_SUCCESS;
}

void gs_mode_rest_alone(void) {
  if (gs_mode.kind != GS_DIRECT) {
    gs_mode.kind = GS_RESTING;
    gs_fail(&gs_mode.reason, "there is one device");
  }
}

CUresult gs_mode_go_direct(const char *format, ...) {
  if (gs_mode.kind == GS_DIRECT)
    return CUDA_SUCCESS;
  // Code that is opened at run time goes ahead whatever this returns.
  GS_TRY(GS_INSIST(gather()));
  gs_mode.kind = GS_DIRECT;
  gs_devices.follows_program = true;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(gs_mode.reason.text, sizeof gs_mode.reason.text, format, arguments);
  va_end(arguments);
  return CUDA_SUCCESS;
}

CUresult gs_mode_leave_alone(void) {
  static const char reason[] = "the program picks among several GPUs itself";
  if (!gs_mode.shows_all_devices) {
    GS_TRY(gs_mode_go_direct(reason));
    gs_mode.shows_all_devices = true;
    gs_warn("%s, so gridsplit leaves it alone", reason);
  }
  return CUDA_SUCCESS;
}
