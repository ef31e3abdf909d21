#include "runtime/api/session.h"

#include "runtime/api/batch/backlog.h"
#include "runtime/api/batch/pump.h"
#include "runtime/api/schedule/control.h"
#include "runtime/device/links.h"
#include "runtime/output/output.h"

#include <pthread.h>
#include <unistd.h>

gs_settings gs_settings_in_use;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUresult sticky_error;
static bool uses_several_gpus;
static CUresult init_result = CUDA_ERROR_NOT_INITIALIZED;

void gs_lock(void) {
  pthread_mutex_lock(&lock);
}

bool gs_enter_at_exit(pid_t owner) {
  if (getpid() != owner ||
      pthread_mutex_timedlock(&lock, &(struct timespec){.tv_sec = time(NULL) + 2}) != 0)
    return false;
  gs_devices_enter();
  return true;
}

void gs_unlock(void) {
  pthread_mutex_unlock(&lock);
}

static CUresult load(gs_message *error) {
  if (!gs_settings_read(&gs_settings_in_use, error) || !gs_output_open(&gs_settings_in_use, error))
    return CUDA_ERROR_INVALID_VALUE;
  gs_links_forbid(gs_settings_in_use.peer_off);
  return gs_driver_load(gs_settings_in_use.device_kind == GS_EMULATED, error)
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

void gridsplit_uses_several_gpus(void) {
  uses_several_gpus = true;
}

static CUresult choose_mode(void) {
  if (uses_several_gpus && gs_devices_gpu_count() > 1)
    return gs_mode_leave_alone();
  // Such a program may hand memory to another process, which takes the driver's own allocations.
  if (uses_several_gpus && gs_devices.count == 1)
    return gs_mode_go_direct("there is one device");
  if (gs_settings_in_use.split == GS_SPLIT_NEVER)
    return gs_mode_go_direct("GRIDSPLIT_SPLIT=never");
  if (!gs_devices.has_virtual_memory)
    return gs_mode_go_direct("the GPU has no virtual memory management");
  if (gs_devices.count == 1)
    gs_mode_rest_alone();
  else if (gs_settings_in_use.control_path)
    gs_pump_is_ready();
  return CUDA_SUCCESS;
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
    init_result = gs_devices_find(&gs_settings_in_use, &error);
  if (init_result == CUDA_SUCCESS)
    init_result = choose_mode();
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
  GS_TRY(gs_is_tracking() ? init_result : gs_api_init(0));
  CUcontext context = gs_devices_enter();
  // A failure stays as the sticky error, which a reset must be able to clear.
  if (need != GS_NEEDS_STREAM)
    gs_backlog_flush();
  gs_control_poll();
  if (need == GS_NEEDS_INIT)
    return CUDA_SUCCESS;
  if (!context || (gs_mode.kind != GS_DIRECT && gs_devices.open_count == 0))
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
  if (gs_is_tracking() && is_fault(result))
    sticky_error = result;
  gs_devices_leave();
  gs_unlock();
  return result;
}

CUresult gs_session_poison(CUresult error) {
  return sticky_error = error;
}

CUresult gs_session_error(void) {
  return sticky_error;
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
  gs_output_write();
  if (locked)
    gs_unlock();
}
