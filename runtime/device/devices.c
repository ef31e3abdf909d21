#include "runtime/device/devices.h"

#include "runtime/device/capacity.h"
#include "runtime/device/errand.h"
#include "runtime/device/slices.h"
#include "runtime/device/timeline.h"
#include "runtime/device/window.h"
#include "runtime/report.h"
#include "support/array.h"

#include <stdio.h>

enum { LANES_PER_SM = 128, CYCLES_A_BLOCK = 100 };

gs_device_set gs_devices;
static const gs_settings *settings;
static gs_device_kind kind;
static int given_count;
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

static CUresult add_device(int number) {
  gs_device *device = &gs_devices.at[gs_devices.count];
  GS_TRY(gs_driver.cuDeviceGet(&device->gpu, kind == GS_SLICES ? 0 : number));
  char model[80] = "";
  GS_TRY(gs_driver.cuDeviceGetName(model, sizeof model, device->gpu));
  gs_device_record *record = &gs_report.devices[gs_devices.count];
  snprintf(record->name, sizeof record->name, kind == GS_SLICES ? "slice %d of %s" : "%d: %s",
           number, model);
  device->number = number;
  device->architecture = architecture_of(device->gpu);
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

static double peak_rate(const gs_device *device) {
  int sms = kind == GS_SLICES ? settings->slice_sizes[device->number]
                              : attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device->gpu);
  return 1e3 * attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, device->gpu) * sms * LANES_PER_SM;
}

/// Measurements replace these, unless the user has fixed them.
static void guess_speeds(void) {
  gs_devices.instructions_per_second = peak_rate(gs_devices.at);
  for (int i = 0; i < gs_devices.count; i++)
    gs_devices.at[i].speed = settings->shares[0] ? (double)settings->shares[i] / settings->shares[0]
                             : i > 0
                                 ? peak_rate(&gs_devices.at[i]) / gs_devices.instructions_per_second
                                 : 1;
  gs_crew_muster();
}

static void read_properties(void) {
  CUdevice gpu = gs_devices.at[0].gpu;
  gs_devices.are_emulated = kind == GS_EMULATED;
  gs_devices.are_alike = true;
  for (int i = 1; i < gs_devices.count; i++)
    gs_devices.are_alike &= gs_devices.at[i].architecture == gs_devices.at[0].architecture;
  gs_devices.has_virtual_memory =
      attribute(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, gpu);
  for (int axis = 0; axis < 3; axis++)
    gs_devices.max_grid[axis] = attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis, gpu);
  guess_speeds();
  gs_devices.instructions_a_block = gs_devices.are_emulated ? 0 : CYCLES_A_BLOCK * LANES_PER_SM;
  // Slices copy within one memory.
  gs_devices.link_bytes_per_second = kind == GS_SLICES                         ? 500e9
                                     : !settings->peer_off && has_fast_links() ? 200e9
                                                                               : 20e9;
}

static void leave_out(int index, const char *reason) {
  gs_warn("leaving out device '%s': %s", gs_report.devices[index].name, reason);
  gs_report.device_count = --gs_devices.count;
  for (int i = index; i < gs_devices.count; i++) {
    gs_devices.at[i] = gs_devices.at[i + 1];
    gs_report.devices[i] = gs_report.devices[i + 1];
  }
  gs_devices.at[gs_devices.count] = (gs_device){0};
}

static int given_number(int index) {
  return kind == GS_LISTED_GPUS ? settings->ordinals[index] : index;
}

bool gs_devices_were_given(int number) {
  for (int i = 0; i < given_count; i++)
    if (given_number(i) == number)
      return true;
  return false;
}

CUresult gs_devices_find(const gs_settings *given, gs_message *error) {
  settings = given;
  kind = settings->device_kind;
  int present = 0;
  GS_TRY(gs_driver.cuDeviceGetCount(&present));
  if (present == 0)
    return CUDA_ERROR_NO_DEVICE;
  given_count = kind == GS_ALL_GPUS ? GS_MIN(present, GS_MAX_DEVICES) : settings->device_count;
  for (int i = 0; i < given_count; i++) {
    int number = given_number(i);
    if (number >= present && kind != GS_SLICES) {
      gs_fail(error, "GRIDSPLIT_DEVICES names GPU %d, but the driver sees only %d", number,
              present);
      return CUDA_ERROR_INVALID_DEVICE;
    }
    GS_TRY(add_device(number));
  }
  for (int i = gs_devices.count - 1; i >= 0 && gs_devices_gpu_count() > 1; i--)
    if (gs_devices.at[i].architecture < GS_OLDEST_ARCHITECTURE)
      leave_out(i, "it is too old for CUDA 13");
  read_properties();
  GS_TRY(gs_capacity_survey(settings));
  return kind == GS_SLICES
             ? gs_slices_cut(gs_devices.at[0].gpu, given_count, settings->slice_sizes, error)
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
  return GS_HOST_WAIT("wait for a device", gs_driver.cuCtxSynchronize());
}

CUresult gs_devices_synchronize(void) {
  CUresult first = CUDA_SUCCESS;
  GS_EACH_DEVICE (device) {
    CUresult result = gs_device_synchronize(device);
    first = first == CUDA_SUCCESS ? result : first;
  }
  return first;
}

static void close_device(gs_device *device) {
  if (device->window)
    gs_driver.cuMemAddressFree(device->window, gs_devices.window_size);
  if (device->slice)
    gs_driver.cuGreenCtxDestroy(device->slice);
  if (device->context)
    gs_driver.cuDevicePrimaryCtxRelease(device->gpu);
  device->slice = NULL;
  device->context = NULL;
  device->window = 0;
}

/// A primary context's handle outlives a reset. A slice's does not, so the next one takes its
/// place.
static bool slice_was_current;

static CUresult make_context(void *data) {
  gs_device *device = data;
  GS_TRY(gs_driver.cuDevicePrimaryCtxRetain(&device->context, device->gpu));
  return kind == GS_SLICES
             ? gs_slices_open(device->number, device->gpu, &device->slice, &device->context)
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

/// Once the program has had a context, it may still hold that one's handle.
static CUresult make_primary_context(void) {
  static bool was_made;
  CUresult result = make_context(gs_devices.at);
  while (result == CUDA_ERROR_DEVICE_UNAVAILABLE && !was_made && gs_devices_gpu_count() > 1 &&
         !gs_devices.follows_program) {
    leave_out(0, gs_error_text(result));
    read_properties();
    GS_TRY(gs_capacity_survey(settings));
    result = make_context(gs_devices.at);
  }
  was_made |= result == CUDA_SUCCESS;
  return result;
}

CUresult gs_devices_open_primary(bool with_window) {
  GS_TRY(gs_devices.open_count ? CUDA_SUCCESS : open_next(make_primary_context(), with_window));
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
    CUresult result = open_next(errand->result, true);
    if (result != CUDA_SUCCESS) {
      leave_out(gs_devices.open_count, gs_error_text(result));
      gs_capacity_forget(gs_devices.open_count);
      gs_crew_muster();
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
