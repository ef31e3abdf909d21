#include "runtime/api/contexts.h"

#include "runtime/api/modules.h"
#include "runtime/api/session.h"
#include "runtime/api/streams.h"
#include "runtime/device/links.h"
#include "runtime/device/window.h"
#include "runtime/memory/buffers.h"
#include "runtime/submit/stream.h"

static int references;

// Programs pass both what cuDeviceGet gave them and a literal 0.
CUdevice gs_api_gpu(CUdevice device) {
  return device == 0 || device == gs_devices.at[0].gpu ? gs_devices.at[0].gpu : CU_DEVICE_INVALID;
}

CUresult gs_api_device_count(int *count) {
  if (!count)
    return CUDA_ERROR_INVALID_VALUE;
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult gs_api_device(CUdevice *device, int ordinal) {
  if (!device || ordinal != 0)
    return device ? CUDA_ERROR_INVALID_DEVICE : CUDA_ERROR_INVALID_VALUE;
  *device = gs_devices.at[0].gpu;
  return CUDA_SUCCESS;
}

CUresult gs_api_context_retain(CUcontext *context, CUdevice device) {
  if (!context || gs_api_gpu(device) == CU_DEVICE_INVALID)
    return context ? CUDA_ERROR_INVALID_DEVICE : CUDA_ERROR_INVALID_VALUE;
  GS_TRY(gs_devices_open_primary(!gs_session.direct));
  // All will be used, so even the first upload should be spread over them.
  if (!gs_session.direct && gs_session.settings.split == GS_SPLIT_ALWAYS)
    gs_devices_open_all();
  references++;
  *context = gs_devices.at[0].context;
  return CUDA_SUCCESS;
}

static void free_resources(void) {
  GS_EACH_DEVICE (device)
    gs_device_synchronize(device);
  gs_modules_close();
  gs_buffers_close();
  gs_streams_close();
  gs_events_close();
  gs_window_close();
  gs_links_forget();
  gs_session_clear_error();
}

CUresult gs_api_context_release(CUdevice device) {
  if (gs_api_gpu(device) == CU_DEVICE_INVALID)
    return CUDA_ERROR_INVALID_DEVICE;
  if (references == 0)
    return CUDA_ERROR_INVALID_CONTEXT;
  if (--references == 0) {
    free_resources();
    gs_devices_close();
  }
  return CUDA_SUCCESS;
}

CUresult gs_api_context_reset(CUdevice device) {
  if (gs_api_gpu(device) == CU_DEVICE_INVALID)
    return CUDA_ERROR_INVALID_DEVICE;
  free_resources();
  gs_devices_close();
  GS_TRY(gs_driver.cuDevicePrimaryCtxReset(gs_api_gpu(device)));
  // A reset does not release the context: the program may retain it again, or just go on.
  return references > 0 ? gs_devices_open_primary(!gs_session.direct) : CUDA_SUCCESS;
}

CUresult gs_api_context_create(CUcontext *context, bool has_limits, unsigned flags,
                               CUdevice device) {
  if (has_limits)
    return CUDA_ERROR_NOT_SUPPORTED;
  // Mapping host memory is always on, and a primary context rejects the flag.
  if (flags & ~CU_CTX_MAP_HOST)
    GS_TRY(gs_driver.cuDevicePrimaryCtxSetFlags(gs_api_gpu(device), flags & ~CU_CTX_MAP_HOST));
  GS_TRY(gs_api_context_retain(context, device));
  gs_devices_leave();
  return gs_driver.cuCtxPushCurrent(*context);
}

static bool is_ours(CUcontext context) {
  return references > 0 && context == gs_devices.at[0].context;
}

CUresult gs_api_context_destroy(CUcontext context) {
  if (!is_ours(context))
    return context ? CUDA_ERROR_INVALID_CONTEXT : CUDA_ERROR_INVALID_VALUE;
  if (gs_devices_enter() == context)
    GS_TRY(gs_driver.cuCtxPopCurrent(&context));
  gs_devices_enter();
  return gs_api_context_release(0);
}

CUresult gs_api_context_synchronize(CUcontext context) {
  if (context ? !is_ours(context) : !gs_devices_enter())
    return CUDA_ERROR_INVALID_CONTEXT;
  return gs_api_synchronize(NULL);
}
