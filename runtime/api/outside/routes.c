#include "runtime/api/outside/routes.h"

#include "runtime/api/cudart/thread.h"
#include "runtime/api/session.h"
#include "support/array.h"
#include "support/text.h"

#include <string.h>

static const char *const harmless[] = {
#define GS_CALL(...)
#define GS_OLD_CALL(...)
#define GS_STREAM_CALL(...)
#define GS_BLOCKING_CALL(...)
#define GS_FORWARDED(name) #name,
#include "runtime/api/calls.def"
};

/// Families whose effects on device memory are over when the primary's queued work is. Any other
/// call could hand memory to something that uses it later, such as another process.
static const char *const finite[] = {"Array",
                                     "CreateSurface",
                                     "CreateTexture",
                                     "CtxResetPersisting",
                                     "DestroySurface",
                                     "DestroyTexture",
                                     "DeviceGet",
                                     "DeviceGraphMem",
                                     "FreeArray",
                                     "FreeMipmapped",
                                     "Func",
                                     "GetChannel",
                                     "GetMipmapped",
                                     "GetSurface",
                                     "GetTexture",
                                     "Graph",
                                     "Kernel",
                                     "Launch",
                                     "Library",
                                     "Link",
                                     "Malloc3DArray",
                                     "MallocArray",
                                     "MallocFromPool",
                                     "MallocMipmapped",
                                     "MemAdvise",
                                     "MemPool",
                                     "MemPrefetch",
                                     "MemRange",
                                     "Memcpy",
                                     "Memset",
                                     "Mipmapped",
                                     "Module",
                                     "Occupancy",
                                     "Pointer",
                                     "StreamAttach",
                                     "StreamCopyAttributes",
                                     "StreamGet",
                                     "StreamSetAttribute",
                                     "StreamUpdateCapture",
                                     "Surf",
                                     "Tex",
                                     "ThreadExchange",
                                     "UserObject"};

static _Thread_local CUresult failure;

static CUresult fail(void) {
  return failure;
}

static gs_route refuse(CUresult error) {
  failure = error;
  return (gs_route){(void *)fail, false};
}

static bool is_harmless(const char *name) {
  size_t length = strcspn(name, "_");
  for (size_t i = 0; i < GS_COUNT(harmless); i++)
    if (strncmp(name, harmless[i], length) == 0 && harmless[i][length] == '\0')
      return true;
  return false;
}

static CUresult hold_for(const char *name) {
  const char *family = name + strspn(name, "_cuda");
  if (!gs_starts_with_any(family, finite, GS_COUNT(finite)))
    GS_TRY(gs_mode_go_direct("the program calls %s, whose effects gridsplit cannot follow", name));
  return gs_mode_hold();
}

static CUresult lacks(const char *name, const char *library) {
  gs_warn("the %s has no %s", gs_settings_in_use.device_kind == GS_EMULATED ? "emulator" : library,
          name);
  return CUDA_ERROR_NOT_SUPPORTED;
}

static CUresult prepare_driver_call(gs_slot *slot) {
  if (!slot->target && !(slot->target = gs_driver_find(slot->name)))
    return lacks(slot->name, "driver");
  if (!is_harmless(slot->name))
    return hold_for(slot->name);
  __atomic_store_n(&slot->entry, slot->target, __ATOMIC_RELEASE);
  return CUDA_SUCCESS;
}

gs_route gs_route_driver_call(gs_slot *slot, void *const *arguments) {
  (void)arguments;
  CUresult result = GS_LOCKED(DRIVER, prepare_driver_call(slot));
  return result == CUDA_SUCCESS ? (gs_route){slot->target, !is_harmless(slot->name)}
                                : refuse(result);
}

static CUresult prepare_runtime_call(const char *name, void **function) {
  // NVIDIA's runtime would open the real driver.
  if (gs_settings_in_use.device_kind == GS_EMULATED ||
      (!*function && !(*function = gs_cudart_find(name))))
    return lacks(name, "CUDA runtime library");
  gs_thread_note_nvidia_call();
  return hold_for(name);
}

CUresult gs_hold_for_runtime_call(const char *name, void **function) {
  GS_TRY(gs_thread_bind());
  return GS_LOCKED(INIT, prepare_runtime_call(name, function));
}

gs_route gs_route_runtime_call(gs_slot *slot, void *const *arguments) {
  (void)arguments;
  CUresult result = gs_hold_for_runtime_call(slot->name, &slot->target);
  return result == CUDA_SUCCESS ? (gs_route){slot->target, true}
                                : refuse((CUresult)gs_thread_result(result));
}

gs_route gs_route_library_call(gs_slot *slot, void *const *arguments) {
  (void)arguments;
  // The library would otherwise make a context of its own. If there is no GPU, it will say so.
  gs_thread_bind();
  CUresult result = GS_LOCKED(NOTHING, gs_mode_hold());
  if (result == CUDA_SUCCESS)
    return (gs_route){slot->target, true};
  gs_warn("cannot gather the data for %s: %s", slot->name, gs_error_text(result));
  return refuse(result);
}

void gs_route_return(void) {
  gs_lock();
  gs_mode_release();
  gs_unlock();
}

gs_route gs_route_loader_call(gs_slot *slot, void *const *arguments) {
  static const char *const ours[] = {"libgridsplit.so", "libomp.so"};
  bool looks_up = strstr(slot->name, "sym");
  const char *subject = arguments[strcmp(slot->name, "dlopen") != 0];
  if (subject && (looks_up ? gs_starts_with(subject, "cu")
                           : !gs_starts_with_any(basename(subject), ours, GS_COUNT(ours))))
    GS_LOCKED(NOTHING,
              gs_mode_go_direct(
                  "the program opens %s at run time, and that could use the GPU unseen", subject));
  return (gs_route){slot->target, false};
}
