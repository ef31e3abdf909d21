#include "runtime/api/launch.h"

#include "runtime/api/batch/backlog.h"
#include "runtime/api/dispatch.h"
#include "runtime/api/host_functions.h"
#include "runtime/api/session.h"
#include "runtime/api/streams.h"
#include "runtime/plan/plan.h"
#include "runtime/submit/holds.h"
#include "support/array.h"

#include <stddef.h>
#include <string.h>

enum { MOST_ACCEPTED_SHAPES = 16 };

static const char *arguments_in_extra(void **extra, const gs_summary *summary) {
  const char *buffer = NULL;
  const size_t *size = NULL;
  for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
      buffer = extra[1];
    else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
      size = extra[1];
    else
      return NULL;
  }
  // A struct of the arguments may end in padding.
  size_t least = summary->argument_bytes;
  return size && *size >= least && *size <= GS_ROUND_UP(least, _Alignof(max_align_t)) ? buffer
                                                                                      : NULL;
}

/// The arguments in the summary's layout, perhaps in `storage`. NULL if the call is malformed.
static const char *pack_arguments(const gs_kernel_call *call, const gs_summary *summary,
                                  char *storage) {
  if (call->extra)
    return call->parameters ? NULL : arguments_in_extra(call->extra, summary);
  for (ptrdiff_t i = 0; i < arrlen(summary->parameters); i++) {
    if (!call->parameters || !call->parameters[i])
      return NULL;
    memcpy(storage + summary->parameters[i].offset, call->parameters[i],
           summary->parameters[i].size);
  }
  return storage;
}

/// Each part of an invalid grid could be valid, so the driver must see the original.
static bool has_valid_shape(const gs_kernel_call *call, const gs_kernel *kernel) {
  uint64_t threads = 1;
  for (int axis = 0; axis < 3; axis++) {
    threads *= call->block[axis];
    if (call->grid[axis] == 0 || call->grid[axis] > (uint32_t)gs_devices.max_grid[axis] ||
        threads == 0 || threads > (uint64_t)kernel->max_threads)
      return false;
  }
  return true;
}

static gs_block_shape shape_of(const gs_kernel_call *call) {
  return (gs_block_shape){{call->block[0], call->block[1], call->block[2]}, call->shared_bytes};
}

static bool was_accepted(const gs_kernel *kernel, gs_block_shape shape) {
  GS_EACH (accepted, kernel->accepted)
    if (memcmp(accepted, &shape, sizeof shape) == 0)
      return true;
  return false;
}

/// Only another call can show the program what such a launch did.
static bool is_invisible(const gs_launch *request) {
  const gs_summary *summary = request->summary;
  if (!summary || request->obstacle || summary->refusal || summary->reaches_anything ||
      summary->follows_pointers || gs_writes_variables(summary))
    return false;
  return !gs_pointer_outside_window(summary, request->arguments);
}

/// Tracking would make whoever raises the flag wait for the kernel, so the driver alone orders
/// them.
static CUresult run_polling(CUstream handle, const gs_kernel_call *call, gs_kernel *kernel,
                            gs_launch request) {
  request.obstacle = "it polls a flag that another stream may write";
  if (gs_is_tracking())
    gs_holds_prepare();
  gs_devices_leave();
  GS_TRY(gs_mode_hold());
  CUresult result = gs_dispatch(handle, call, kernel, &request, &(gs_outcome){0}, NULL);
  gs_mode_release();
  GS_TRY(result);
  return gs_hold_behind(handle);
}

CUresult gs_api_launch(CUstream handle, const gs_kernel_call *call) {
  gs_kernel *kernel = gs_kernel_of(call->function);
  if (gs_mode.kind == GS_DIRECT || (gs_devices.count == 1 && !gs_is_tracking() && !gs_is_crowded()))
    return gs_dispatch_directly(handle, call, kernel);
  const gs_summary *summary = kernel->summary;
  char storage[(summary ? summary->argument_bytes : 0) + 1];
  memset(storage, 0, sizeof storage);
  const char *arguments =
      summary && has_valid_shape(call, kernel) ? pack_arguments(call, summary, storage) : NULL;
  gs_launch request = gs_describe_launch(call, kernel, arguments);
  if (kernel->polls)
    return run_polling(handle, call, kernel, request);
  // The driver must judge a new shape at once, since only this call can return its error.
  bool is_accepted = was_accepted(kernel, shape_of(call));
  if (is_accepted && gs_backlog_is_open() && is_invisible(&request))
    return gs_backlog_add_launch(handle, kernel, call, arguments);
  GS_TRY(gs_backlog_flush());
  request = gs_describe_launch(call, kernel, arguments);
  GS_TRY(gs_dispatch(handle, call, kernel, &request, &(gs_outcome){0}, NULL));
  if (arguments && !is_accepted && arrlen(kernel->accepted) < MOST_ACCEPTED_SHAPES)
    arrput(kernel->accepted, shape_of(call));
  return CUDA_SUCCESS;
}

CUresult gs_api_launch_with(CUstream default_stream, const CUlaunchConfig *given,
                            CUfunction function, void **parameters, void **extra) {
  if (!given)
    return CUDA_ERROR_INVALID_VALUE;
  CUstream handle = given->hStream ? given->hStream : default_stream;
  GS_TRY(gs_api_stream_order(handle));
  gs_kernel_call call = {function,
                         {given->gridDimX, given->gridDimY, given->gridDimZ},
                         {given->blockDimX, given->blockDimY, given->blockDimZ},
                         given->sharedMemBytes,
                         parameters,
                         extra,
                         false,
                         given->attrs,
                         given->numAttrs,
                         NULL};
  return gs_api_launch(handle, &call);
}
