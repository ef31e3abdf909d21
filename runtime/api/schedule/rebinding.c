#include "runtime/api/schedule/rebinding.h"

#include "runtime/api/batch/backlog.h"
#include "runtime/api/schedule/timetable.h"
#include "runtime/api/session.h"
#include "runtime/device/helpers.h"
#include "runtime/include/gridsplit.h"
#include "runtime/memory/eviction.h"
#include "runtime/submit/holds.h"
#include "support/array.h"

static int wanted[GS_MAX_DEVICES], wanted_count;
static bool is_behind, has_waited;
static uint64_t requests;

static bool is_wanted(int number) {
  for (int i = 0; i < wanted_count; i++)
    if (wanted[i] == number)
      return true;
  return wanted_count == 0;
}

static CUresult clear_the_idle(void) {
  if (!gs_is_in_crew(0) && gs_mode.kind != GS_DIRECT) {
    gs_devices_open_all();
    GS_TRY(gs_helpers_load());
    GS_TRY(gs_mode_resume());
  }
  if (gs_devices.open_count == 1)
    return CUDA_SUCCESS;
  GS_TRY(gs_is_tracking() ? gs_memory_hand_over() : CUDA_SUCCESS);
  GS_EACH_DEVICE (device)
    if (!gs_is_in_crew(device) && (device > 0 || gs_is_tracking()))
      gs_drop_copies_on(device);
  return CUDA_SUCCESS;
}

/// A kernel with unknown accesses may be waiting for the host, so it gets one limited wait.
static bool blind_work_has_ended(void) {
  gs_fence **ends = NULL;
  gs_backlog_flush();
  if (!gs_mode.has_run_blind || !gs_is_tracking() || gs_devices.open_count <= 1)
    return true;
  bool has_ended = true;
  gs_stream_ends(NULL, &ends);
  GS_EACH (end, ends) {
    has_ended = has_ended && (has_waited ? gs_fence_is_done(*end)
                                         : gs_fence_wait_a_while(*end) != CUDA_ERROR_NOT_READY);
    gs_fence_assign(end, NULL);
  }
  arrfree(ends);
  gs_devices_leave();
  has_waited = !has_ended;
  return has_ended;
}

static bool may_wait(void) {
  return gs_mode.holds == 0 && gs_holds_are_over_now() && blind_work_has_ended();
}

/// After a failure the data is intact, but some of it may still be on a device that has left.
static CUresult apply(void) {
  is_behind = false;
  GS_TRY(gs_backlog_flush());
  for (int device = 0; device < gs_devices.count; device++)
    gs_devices.at[device].is_excused = !is_wanted(gs_devices.at[device].number);
  gs_crew_muster();
  gs_timetable_clear();
  CUresult result = gs_devices.open_count > 0 ? clear_the_idle() : CUDA_SUCCESS;
  gs_devices_leave();
  return result;
}

CUresult gs_rebind(const int *numbers, int count, gs_message *error) {
  if (count < 0 || count > GS_MAX_DEVICES || (count > 0 && !numbers)) {
    gs_fail(error, "expected a list of 0 to %d devices", GS_MAX_DEVICES);
    return CUDA_ERROR_INVALID_VALUE;
  }
  for (int i = 0; i < count; i++)
    if (!gs_devices_were_given(numbers[i])) {
      gs_fail(error, "device %d is not among those of GRIDSPLIT_DEVICES", numbers[i]);
      return CUDA_ERROR_INVALID_DEVICE;
    }
  for (wanted_count = 0; wanted_count < count; wanted_count++)
    wanted[wanted_count] = numbers[wanted_count];
  is_behind = true;
  requests++;
  CUresult result = may_wait() ? apply() : CUDA_SUCCESS;
  if (result != CUDA_SUCCESS)
    gs_fail(error, "some data could not be handed over (%s)", gs_error_text(result));
  return result;
}

uint64_t gs_rebinding_requests(void) {
  return requests;
}

void gs_rebinding_catch_up(void) {
  CUresult result = is_behind && may_wait() ? apply() : CUDA_SUCCESS;
  if (result != CUDA_SUCCESS)
    gs_warn("a device that has left could not hand over its data (%s)", gs_error_text(result));
}

int gridsplit_use_devices(const int *devices, int count) {
  gs_message error = {""};
  CUresult result = GS_LOCKED(DRIVER, gs_api_init(0));
  if (result == CUDA_SUCCESS)
    result = GS_LOCKED(INIT, gs_rebind(devices, count, &error));
  if (error.text[0])
    gs_warn("gridsplit_use_devices: %s", error.text);
  return result;
}

static bool rejects_code(CUresult error) {
  return error == CUDA_ERROR_NO_BINARY_FOR_GPU || error == CUDA_ERROR_INVALID_PTX ||
         error == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
         error == CUDA_ERROR_JIT_COMPILER_NOT_FOUND || error == CUDA_ERROR_JIT_COMPILATION_DISABLED;
}

bool gs_leave_out_the_unfit(const gs_parts_job *job) {
  bool is_loaded = true, has_changed = false;
  GS_EACH (part, job->split->parts)
    is_loaded &= job->function->handles[part->device] != NULL;
  for (int member = 0; !is_loaded && member < gs_crew.count; member++) {
    int device = gs_crew.at[member];
    CUresult result = gs_function_load(job->function, device);
    if (!rejects_code(result))
      continue;
    int architecture = gs_devices.at[device].architecture;
    gs_warn("leaving out device '%s': it cannot run the program's code (%s); build for sm_%d too",
            gs_report.devices[device].name, gs_error_text(result), architecture);
    gs_devices.at[device].is_unfit = has_changed = true;
  }
  // It hands over its data at the next call, since a batch may be running now.
  if (has_changed)
    gs_crew_muster();
  is_behind |= has_changed;
  return has_changed || !gs_is_in_crew(arrlast(job->split->parts).device);
}
