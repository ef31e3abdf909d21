#include "runtime/api/session.h"

#include "runtime/api/foreign_code.h"
#include "runtime/device/links.h"
#include "runtime/report.h"

#include <pthread.h>

gs_session_state gs_session;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUresult sticky_error;
static CUresult init_result = CUDA_ERROR_NOT_INITIALIZED;

void gs_lock(void) {
  pthread_mutex_lock(&lock);
}

void gs_unlock(void) {
  pthread_mutex_unlock(&lock);
}

static CUresult load(gs_message *error) {
  if (!gs_settings_read(&gs_session.settings, error) ||
      !gs_report_open(&gs_session.settings, error))
    return CUDA_ERROR_INVALID_VALUE;
  gs_links_forbid(gs_session.settings.peer_off);
  // Before the driver is loaded, since that is foreign code itself.
  gs_session.direct = gs_find_foreign_code(&gs_session.direct_reason);
  return gs_driver_load(gs_session.settings.device_kind == GS_EMULATED, error)
             ? CUDA_SUCCESS
             : CUDA_ERROR_NO_DEVICE;
}

static CUresult load_once(void) {
  static bool tried;
  static CUresult result;
  if (!tried) {
    gs_message error;
    tried = true;
    if ((result = load(&error)) != CUDA_SUCCESS)
      gs_warn("%s", error.text);
  }
  return result;
}

static void choose_mode(void) {
  const char *reason = NULL;
  if (gs_devices.count == 1)
    reason = "there is one device";
  else if (gs_session.settings.split == GS_SPLIT_NEVER)
    reason = "GRIDSPLIT_SPLIT=never";
  else if (gs_session.direct)
    gs_warn("running on one device: %s", gs_session.direct_reason.text);
  else if (!gs_devices.has_virtual_memory)
    reason = "the GPU has no virtual memory management";
  if (reason)
    gs_session.direct = !gs_fail(&gs_session.direct_reason, "%s", reason);
}

CUresult gs_api_init(unsigned flags) {
  static bool tried;
  if (flags != 0)
    return CUDA_ERROR_INVALID_VALUE;
  if (tried)
    return init_result;
  tried = true;
  gs_message error = {""};
  if ((init_result = gs_driver_init()) == CUDA_SUCCESS)
    init_result = gs_devices_find(&gs_session.settings, &error);
  if (init_result == CUDA_SUCCESS)
    choose_mode();
  else if (error.text[0])
    gs_warn("%s", error.text);
  return init_result;
}

CUresult gs_enter(gs_need need) {
  gs_lock();
  if (need == GS_NEEDS_NOTHING)
    return CUDA_SUCCESS;
  GS_TRY(load_once());
  if (need == GS_NEEDS_DRIVER)
    return CUDA_SUCCESS;
  // A library may have initialised the driver, so that the program need not.
  GS_TRY(gs_session.direct ? gs_api_init(0) : init_result);
  CUcontext context = gs_devices_enter();
  if (need == GS_NEEDS_INIT)
    return CUDA_SUCCESS;
  if (!context || (!gs_session.direct && gs_devices.open_count == 0))
    return CUDA_ERROR_INVALID_CONTEXT;
  return sticky_error;
}

/// Such an error ruins a context. The program sees one context, so a fault anywhere ruins all.
static bool is_fault(CUresult error) {
  return error == CUDA_ERROR_ILLEGAL_ADDRESS || error == CUDA_ERROR_LAUNCH_TIMEOUT ||
         error == CUDA_ERROR_ASSERT || error == CUDA_ERROR_ECC_UNCORRECTABLE ||
         (error >= CUDA_ERROR_HARDWARE_STACK_ERROR && error <= CUDA_ERROR_LAUNCH_FAILED);
}

CUresult gs_leave(CUresult result) {
  if (!gs_session.direct && is_fault(result))
    sticky_error = result;
  gs_devices_leave();
  gs_unlock();
  return result;
}

CUresult gs_session_poison(CUresult error) {
  return sticky_error = error;
}

void gs_session_clear_error(void) {
  sticky_error = CUDA_SUCCESS;
}

CUresult gs_api_error_text(const char *text, const char **result) {
  return result && (*result = text) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

// A destructor runs after the program's exit handlers, which may still launch kernels.
__attribute__((destructor)) static void write_report(void) {
  // Another thread may be blocked inside a call for good, so a busy lock is not waited for.
  bool locked = pthread_mutex_trylock(&lock) == 0;
  gs_report_write();
  if (locked)
    gs_unlock();
}
