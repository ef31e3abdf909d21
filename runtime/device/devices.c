#include "runtime/device/devices.h"

#include "runtime/device/capacity.h"
#include "runtime/device/errand.h"
#include "runtime/device/slices.h"
#include "runtime/device/window.h"
#include "runtime/report.h"
#include "support/array.h"

#include <stdio.h>

enum { LANES_PER_SM = 128, CYCLES_A_BLOCK = 100 };

gs_device_set gs_devices;
static gs_device_kind kind;
/// Each makes the context of a device other than the primary.
static gs_errand errands[GS_MAX_DEVICES];
static _Thread_local CUcontext programs_context, current_context;

static int attribute(CUdevice_attribute which, CUdevice gpu) {
  int value = 0;
  return gs_driver.cuDeviceGetAttribute(&value, which, gpu) == CUDA_SUCCESS ? value : 0;
}

static int architecture_of(CUdevice gpu) {
  return 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu) +
         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu);
}

static CUresult add_device(int ordinal) {
  int index = gs_devices.count;
  GS_TRY(gs_driver.cuDeviceGet(&gs_devices.at[index].gpu, ordinal));
  char model[80] = "";
  GS_TRY(gs_driver.cuDeviceGetName(model, sizeof model, gs_devices.at[index].gpu));
  gs_device_record *record = &gs_report.devices[index];
  snprintf(record->name, sizeof record->name, kind == GS_SLICES ? "slice %d of %s" : "%d: %s",
           kind == GS_SLICES ? index : ordinal, model);
  gs_report.device_count = ++gs_devices.count;
  return CUDA_SUCCESS;
}

/// NVLink carries atomics, and PCIe does not.
static bool has_fast_links(void) {
  for (int i = 1; i < gs_devices.count; i++) {
    int carries_atomics = 0;
    gs_driver.cuDeviceGetP2PAttribute(&carries_atomics,
                                      CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED,
                                      gs_devices.at[i].gpu, gs_devices.at[i - 1].gpu);
    if (!carries_atomics)
      return false;
  }
  return true;
}

static void read_properties(const gs_settings *settings) {
  CUdevice gpu = gs_devices.at[0].gpu;
  gs_devices.are_emulated = kind == GS_EMULATED;
  gs_devices.are_alike = true;
  for (int i = 1; i < gs_devices.count; i++)
    gs_devices.are_alike &= architecture_of(gs_devices.at[i].gpu) == architecture_of(gpu);
  gs_devices.has_virtual_memory =
      attribute(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, gpu);
  for (int axis = 0; axis < 3; axis++)
    gs_devices.max_grid[axis] = attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis, gpu);
  int sms = kind == GS_SLICES ? settings->slice_size
                              : attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu);
  gs_devices.instructions_per_second =
      1e3 * attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, gpu) * sms * LANES_PER_SM;
  gs_devices.instructions_a_block = gs_devices.are_emulated ? 0 : CYCLES_A_BLOCK * LANES_PER_SM;
  // Slices copy within one memory.
  gs_devices.link_bytes_per_second = kind == GS_SLICES                         ? 500e9
                                     : !settings->peer_off && has_fast_links() ? 200e9
                                                                               : 20e9;
}

CUresult gs_devices_find(const gs_settings *settings, gs_message *error) {
  kind = settings->device_kind;
  int present = 0;
  GS_TRY(gs_driver.cuDeviceGetCount(&present));
  if (present == 0)
    return CUDA_ERROR_NO_DEVICE;
  int wanted = kind == GS_ALL_GPUS ? GS_MIN(present, GS_MAX_DEVICES) : settings->device_count;
  for (int i = 0; i < wanted; i++) {
    int ordinal = kind == GS_LISTED_GPUS ? settings->ordinals[i] : kind == GS_SLICES ? 0 : i;
    if (ordinal >= present) {
      gs_fail(error, "GRIDSPLIT_DEVICES names GPU %d, but the driver sees only %d", ordinal,
              present);
      return CUDA_ERROR_INVALID_DEVICE;
    }
    GS_TRY(add_device(ordinal));
  }
  read_properties(settings);
  GS_TRY(gs_capacity_survey(settings));
  return kind == GS_SLICES
             ? gs_slices_cut(gs_devices.at[0].gpu, wanted, settings->slice_size, error)
             : CUDA_SUCCESS;
}

int gs_devices_gpu_count(void) {
  return kind == GS_SLICES ? 1 : gs_devices.count;
}

int gs_devices_ordinal_of(CUdevice gpu) {
  int ordinal = gs_devices_gpu_count() - 1;
  while (ordinal >= 0 && gs_devices.at[ordinal].gpu != gpu)
    ordinal--;
  return ordinal;
}

int gs_devices_architecture(void) {
  CUdevice gpu = gs_devices.at[0].gpu;
  gs_driver.cuCtxGetDevice(&gpu);
  return architecture_of(gpu);
}

CUcontext gs_devices_enter(void) {
  programs_context = NULL;
  gs_driver.cuCtxGetCurrent(&programs_context);
  return current_context = programs_context;
}

static CUresult make_current(CUcontext context) {
  if (context != current_context)
    GS_TRY(gs_driver.cuCtxSetCurrent(context));
  current_context = context;
  return CUDA_SUCCESS;
}

void gs_devices_leave(void) {
  make_current(programs_context);
}

CUresult gs_device_use(int device) {
  bool stays = device == 0 && programs_context && gs_devices.follows_program;
  return make_current(stays ? programs_context : gs_devices.at[device].context);
}

CUresult gs_device_synchronize(int device) {
  GS_TRY(gs_device_use(device));
  return gs_driver.cuCtxSynchronize();
}

static void close_device(gs_device *device) {
  if (device->window)
    gs_driver.cuMemAddressFree(device->window, gs_devices.window_size);
  if (device->slice)
    gs_driver.cuGreenCtxDestroy(device->slice);
  if (device->context)
    gs_driver.cuDevicePrimaryCtxRelease(device->gpu);
  *device = (gs_device){.gpu = device->gpu};
}

/// A primary context's handle outlives a reset. A slice's does not, so the next one takes its
/// place.
static bool slice_was_current;

static CUresult make_context(void *data) {
  gs_device *device = data;
  GS_TRY(gs_driver.cuDevicePrimaryCtxRetain(&device->context, device->gpu));
  return kind == GS_SLICES ? gs_slices_open((int)(device - gs_devices.at), device->gpu,
                                            &device->slice, &device->context)
                           : CUDA_SUCCESS;
}

/// `result` is that of making its context.
static CUresult open_next(CUresult result, bool with_window) {
  gs_device *device = &gs_devices.at[gs_devices.open_count];
  if (result == CUDA_SUCCESS)
    result = make_current(device->context);
  if (result == CUDA_SUCCESS && with_window)
    result = gs_capacity_measure(gs_devices.open_count);
  if (result == CUDA_SUCCESS && with_window)
    result = gs_window_reserve(gs_devices.open_count);
  if (result == CUDA_SUCCESS)
    gs_devices.open_count++;
  else
    close_device(device);
  return result;
}

CUresult gs_devices_open_primary(bool with_window) {
  GS_TRY(gs_devices.open_count ? CUDA_SUCCESS
                               : open_next(make_context(gs_devices.at), with_window));
  if (slice_was_current && !programs_context)
    programs_context = gs_devices.at[0].context;
  slice_was_current = false;
  return CUDA_SUCCESS;
}

static void start_contexts(void) {
  for (int i = gs_devices.open_count; i < gs_devices.count; i++)
    gs_errand_start(&errands[i], make_context, &gs_devices.at[i]);
}

static double seconds_for_contexts(void) {
  // The driver overlaps only some of that work.
  double each = kind == GS_EMULATED ? 0 : kind == GS_SLICES ? 0.0013 : 0.3, total = 0;
  for (int i = gs_devices.open_count; i < gs_devices.count; i++)
    total += errands[i].is_done ? 0 : each;
  return total;
}

double gs_devices_seconds_to_open(void) {
  double for_code_and_links = kind == GS_EMULATED ? 0 : kind == GS_SLICES ? 0.0005 : 0.005;
  return seconds_for_contexts() + for_code_and_links * (gs_devices.count - gs_devices.open_count);
}

void gs_devices_expect_work(double seconds) {
  if (kind != GS_EMULATED && seconds >= seconds_for_contexts() / 8)
    start_contexts();
}

void gs_devices_open_all(void) {
  start_contexts();
  for (int i = gs_devices.open_count; i < gs_devices.count; i++)
    gs_errand_finish(&errands[i]);
  for (gs_errand *errand = &errands[gs_devices.open_count];
       gs_devices.open_count < gs_devices.count; errand++) {
    int index = gs_devices.open_count;
    CUresult result = open_next(errand->result, true);
    if (result == CUDA_SUCCESS)
      continue;
    gs_warn("leaving out device '%s': %s", gs_report.devices[index].name, gs_error_text(result));
    gs_report.device_count = --gs_devices.count;
    for (int i = index; i < gs_devices.count; i++) {
      gs_devices.at[i] = gs_devices.at[i + 1];
      gs_report.devices[i] = gs_report.devices[i + 1];
    }
  }
}

void gs_devices_close(void) {
  slice_was_current = gs_devices.at[0].slice && programs_context == gs_devices.at[0].context;
  if (slice_was_current)
    programs_context = NULL;

  gs_devices_leave();
  for (int i = GS_MAX_DEVICES - 1; i >= 0; i--) {
    if (errands[i].is_started)
      gs_errand_finish(&errands[i]);
    errands[i] = (gs_errand){0};
    close_device(&gs_devices.at[i]);
  }
  gs_devices.open_count = 0;
}
