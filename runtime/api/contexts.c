#include "runtime/api/contexts.h"

#include "runtime/api/allocation.h"
#include "runtime/api/batch/backlog.h"
#include "runtime/api/copies.h"
#include "runtime/api/modules.h"
#include "runtime/api/observe.h"
#include "runtime/api/schedule/layouts.h"
#include "runtime/api/schedule/placing.h"
#include "runtime/api/session.h"
#include "runtime/api/streams.h"
#include "runtime/device/helpers.h"
#include "runtime/device/links.h"
#include "runtime/device/pageable.h"
#include "runtime/device/window.h"
#include "runtime/submit/holds.h"
#include "runtime/submit/relay.h"
#include "runtime/submit/scratch.h"
#include "runtime/submit/stream.h"

uint64_t gs_contexts_destroyed;
static int references;
static bool was_told_the_count;

// Programs pass both what cuDeviceGet gave them and a literal 0.
CUdevice gs_api_gpu(CUdevice device) {
  if (gs_mode.shows_all_devices && gs_devices_ordinal_of(device) >= 0)
    return device;
  return device == 0 || device == gs_devices.at[0].gpu ? gs_devices.at[0].gpu : CU_DEVICE_INVALID;
}

/// A GPU that the program manages itself.
static bool is_other_gpu(CUdevice device) {
  return gs_api_gpu(device) != gs_devices.at[0].gpu;
}

CUresult gs_api_device_count(int *count) {
  if (!count)
    return CUDA_ERROR_INVALID_VALUE;
  *count = gs_mode.shows_all_devices ? gs_devices_gpu_count() : 1;
  was_told_the_count = true;
  return CUDA_SUCCESS;
}

CUresult gs_api_device(CUdevice *device, int ordinal) {
  if (!device || ordinal < 0 || ordinal >= gs_devices_gpu_count())
    return device ? CUDA_ERROR_INVALID_DEVICE : CUDA_ERROR_INVALID_VALUE;
  // A program that names a second GPU without asking how many there are knows its machine.
  if (ordinal > 0 && !gs_mode.shows_all_devices)
    GS_TRY(was_told_the_count ? CUDA_ERROR_INVALID_DEVICE : gs_mode_leave_alone());
  *device = gs_devices.at[ordinal].gpu;
  return CUDA_SUCCESS;
}

static CUresult open_devices(void) {
  GS_TRY(gs_devices_open_primary(gs_mode.kind != GS_DIRECT));
  gs_observe_open();
  // All will be used, so even the first upload should be spread over them.
  if (gs_mode.kind != GS_DIRECT &&
      (gs_settings_in_use.split == GS_SPLIT_ALWAYS || !gs_is_in_crew(0)))
    gs_devices_open_all();
  return CUDA_SUCCESS;
}

CUresult gs_api_context_retain(CUcontext *context, CUdevice device) {
  if (!context || is_other_gpu(device))
    return gs_driver.cuDevicePrimaryCtxRetain(context, gs_api_gpu(device));
  GS_TRY(open_devices());
  references++;
  *context = gs_devices.at[0].context;
  return CUDA_SUCCESS;
}

static void free_resources(void) {
  gs_devices_synchronize();
  gs_backlog_close();
  gs_modules_close();
  gs_helpers_close();
  gs_copies_close();
  gs_pageable_close();
  gs_allocation_close();
  gs_layouts_close();
  gs_placing_close();
  gs_scratch_close();
  gs_relay_close();
  gs_holds_close();
  gs_variables_close();
  gs_streams_close();
  gs_events_close();
  gs_window_close();
  gs_links_forget();
  gs_session_clear_error();
  gs_contexts_destroyed++;
}

CUresult gs_api_context_release(CUdevice device) {
  if (is_other_gpu(device))
    return gs_driver.cuDevicePrimaryCtxRelease(gs_api_gpu(device));
  if (references == 0)
    return CUDA_ERROR_INVALID_CONTEXT;
  if (--references == 0) {
    free_resources();
    gs_devices_close();
  }
  return CUDA_SUCCESS;
}

CUresult gs_api_context_reset(CUdevice device) {
  if (is_other_gpu(device)) {
    gs_contexts_destroyed++;
    return gs_driver.cuDevicePrimaryCtxReset(gs_api_gpu(device));
  }
  free_resources();
  gs_devices_close();
  GS_TRY(gs_driver.cuDevicePrimaryCtxReset(gs_api_gpu(device)));
  // A reset does not release the context: the program may retain it again, or just go on.
  return references > 0 ? open_devices() : CUDA_SUCCESS;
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
  if (!context || !(is_ours(context) || gs_mode.shows_all_devices))
    return context ? CUDA_ERROR_INVALID_CONTEXT : CUDA_ERROR_INVALID_VALUE;
  CUdevice gpu = 0;
  GS_TRY(gs_driver.cuCtxPushCurrent(context));
  gs_driver.cuCtxGetDevice(&gpu);
  GS_TRY(gs_driver.cuCtxPopCurrent(&context));
  if (gs_devices_enter() == context)
    GS_TRY(gs_driver.cuCtxPopCurrent(&context));
  gs_devices_enter();
  return gs_api_context_release(is_ours(context) ? gs_devices.at[0].gpu : gpu);
}

CUresult gs_api_context_synchronize(CUcontext context) {
  if (context)
    GS_TRY(gs_driver.cuCtxPushCurrent(context));
  CUresult result = gs_devices_enter() ? gs_session_error() : CUDA_ERROR_INVALID_CONTEXT;
  if (result == CUDA_SUCCESS)
    result = gs_api_synchronize(NULL);
  gs_devices_leave();
  if (context)
    gs_driver.cuCtxPopCurrent(&context);
  gs_devices_enter();
  return result;
}
