// Calls that the runtime does not implement. One that is not known to be harmless could reach any
// memory, now or later, so all data moves to the primary and stays there.
#include "runtime/api/session.h"
#include "runtime/api/visible.h"
#include "support/array.h"

#include <string.h>

typedef struct gs_forward_slot {
  void *target;
  char name[];
} gs_forward_slot;

static const char *const harmless[] = {
#define GS_CALL(...)
#define GS_OLD_CALL(...)
#define GS_STREAM_CALL(...)
#define GS_BLOCKING_CALL(...)
#define GS_FORWARDED(name) #name,
#include "runtime/api/calls.def"
};

static _Thread_local CUresult failure;

static CUresult fail(void) {
  return failure;
}

static bool is_harmless(const char *name) {
  size_t length = strcspn(name, "_");
  for (size_t i = 0; i < GS_COUNT(harmless); i++)
    if (strncmp(name, harmless[i], length) == 0 && harmless[i][length] == '\0')
      return true;
  return false;
}

static CUresult gather(void) {
  gs_footprint everything = {0};
  arrput(everything.needs, gs_whole_window());
  gs_stream *stream = NULL;
  gs_devices_enter();
  CUresult result = gs_stream_find(CU_STREAM_LEGACY, &stream);
  if (result == CUDA_SUCCESS)
    result = gs_memory_prepare(stream, 0, &everything);
  gs_footprint_free(&everything);
  GS_TRY(result);
  // Under the lock, so that no other thread queues split work in the meantime.
  GS_EACH_DEVICE (device)
    GS_TRY(gs_device_synchronize(device));
  return CUDA_SUCCESS;
}

static CUresult prepare(gs_forward_slot *slot) {
  void *function = gs_driver_find(slot->name);
  if (!function) {
    gs_warn("the %s has no %s",
            gs_session.settings.device_kind == GS_EMULATED ? "emulator" : "driver", slot->name);
    return CUDA_ERROR_NOT_SUPPORTED;
  }
  if (!gs_session.direct && !is_harmless(slot->name)) {
    if (gs_devices.open_count > 0)
      GS_TRY(gather());
    gs_session.direct = true;
    gs_fail(&gs_session.direct_reason,
            "the program calls %s, whose effects gridsplit does not track", slot->name);
    if (gs_devices.count > 0)
      gs_warn("running on one device from here on: %s", gs_session.direct_reason.text);
  }
  __atomic_store_n(&slot->target, function, __ATOMIC_RELEASE);
  return CUDA_SUCCESS;
}

/// Called by exports.S, which jumps to the result.
void *gs_forward(gs_forward_slot *slot) {
  CUresult entered = gs_enter(GS_NEEDS_DRIVER);
  failure = gs_leave(entered == CUDA_SUCCESS ? prepare(slot) : entered);
  return failure == CUDA_SUCCESS ? slot->target : (void *)fail;
}
