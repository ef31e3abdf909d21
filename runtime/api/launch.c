#include "runtime/api/launch.h"

#include "runtime/api/modules.h"
#include "runtime/api/session.h"
#include "runtime/api/streams.h"
#include "runtime/api/visible.h"
#include "runtime/plan/plan.h"
#include "support/array.h"

#include <stddef.h>
#include <string.h>

typedef struct launch {
  CUstream handle;
  const gs_kernel_call *call;
  gs_kernel *kernel;
  gs_launch request;
  gs_plan plan;
} launch;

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
static bool has_valid_shape(const gs_kernel_call *call, const gs_kernel *kernel,
                            uint64_t *threads) {
  *threads = 1;
  for (int axis = 0; axis < 3; axis++) {
    *threads *= call->block[axis];
    if (call->grid[axis] == 0 || call->grid[axis] > (uint32_t)gs_devices.max_grid[axis] ||
        *threads == 0 || *threads > (uint64_t)kernel->max_threads)
      return false;
  }
  return true;
}

static gs_launch describe(const gs_kernel_call *call, const gs_kernel *kernel, char *storage) {
  gs_launch request = {.grid = call->grid,
                       .block = call->block,
                       .obstacle = kernel->obstacle.text[0] ? kernel->obstacle.text : NULL,
                       .always_split = gs_settings_in_use.split == GS_SPLIT_ALWAYS,
                       .gathers_again = gs_mode.kind == GS_RESTING,
                       .credit = kernel->rests == gs_mode.rests ? kernel->credit : 0};
  uint64_t threads = 0;
  if (!kernel->summary)
    return request;
  if (has_valid_shape(call, kernel, &threads) &&
      (request.arguments = pack_arguments(call, kernel->summary, storage)))
    request.summary = kernel->summary;
  else
    request.obstacle = "its arguments do not match the kernel";
  if (call->cooperative || call->attribute_count > 0) {
    request.obstacle = "it is a cooperative launch, or has launch attributes";
    request.is_visible = true;
  } else if (gs_mode.holds > 0)
    request.obstacle = "it was launched during a stream capture or a library call";
  else if (request.summary && threads > (uint64_t)kernel->part.max_threads)
    request.obstacle = "its partitioned code needs too many registers for blocks of this size";
  return request;
}

static CUresult run_blind(const launch *work, const gs_footprint *footprint) {
  gs_visible visible;
  GS_TRY(gs_visible_begin(&visible, work->handle, footprint));
  gs_variables_invalidate();
  return gs_visible_end(&visible, gs_queue_launch(visible.queue, work->call, NULL));
}

static CUresult queue_part(gs_stream *stream, const gs_part *part, const gs_kernel_call *call) {
  gs_command command;
  GS_TRY(gs_memory_begin(&command, stream, part->device, &part->footprint));
  CUresult result = gs_queue_launch(command.lane->queue, call, part->boxes);
  gs_memory_end(&command, result == CUDA_SUCCESS);
  return result;
}

/// Runs the partitioned kernel on the part's device, with pointers into that device's window.
static CUresult run_part(const launch *work, gs_stream *stream, const gs_part *part) {
  const gs_summary *summary = work->request.summary;
  char arguments[summary->argument_bytes + 1];
  memcpy(arguments, work->request.arguments, summary->argument_bytes);
  GS_EACH (pointer, summary->pointers) {
    CUdeviceptr address = gs_pointer_argument(pointer, arguments);
    address = gs_device_address(part->device, address);
    memcpy(arguments + pointer->offset, &address, sizeof address);
  }
  ptrdiff_t count = arrlen(summary->parameters);
  void *parameters[count + sizeof(gs_part_arguments) / sizeof(uint32_t)];
  for (ptrdiff_t i = 0; i < count; i++)
    parameters[i] = arguments + summary->parameters[i].offset;

  gs_kernel_call call = *work->call;
  call.function = work->kernel->part.handles[part->device];
  call.parameters = parameters;
  call.extra = NULL;
  gs_part_arguments place;
  for (int axis = 0; axis < 3; axis++) {
    place.first_block[axis] = part->blocks.first[axis];
    place.grid[axis] = work->call->grid[axis];
    call.grid[axis] = part->blocks.last[axis] - part->blocks.first[axis] + 1;
    parameters[count + axis] = &place.first_block[axis];
    parameters[count + 3 + axis] = &place.grid[axis];
  }
  GS_TRY(queue_part(stream, part, &call));
  GS_EACH (variable, work->kernel->variables)
    gs_variable_read(*variable, stream->lanes[part->device]);
  return CUDA_SUCCESS;
}

/// All transfers are queued before any part, so each copies the bytes of before this launch.
static CUresult prepare_parts(const launch *work, gs_stream *stream) {
  GS_EACH (part, work->plan.parts)
    GS_TRY(gs_function_load(&work->kernel->part, part->device));
  GS_TRY(gs_stream_fork(stream));
  GS_EACH (part, work->plan.parts) {
    GS_TRY(gs_memory_prepare(stream, part->device, &part->footprint));
    GS_EACH (variable, work->kernel->variables)
      GS_TRY(gs_variable_prepare(*variable, work->kernel->part.code, stream, part->device));
  }
  return CUDA_SUCCESS;
}

static CUresult run_parts(const launch *work, gs_stream *stream) {
  GS_EACH (part, work->plan.parts) {
    CUresult result = run_part(work, stream, part);
    // Neighbours will wait for this part, and should not wait for what follows it.
    if (result == CUDA_SUCCESS)
      result = gs_fence_close(stream->lanes[part->device]->end);
    // Half a launch cannot be taken back.
    if (result != CUDA_SUCCESS)
      return part == work->plan.parts ? result : gs_session_poison(result);
  }
  return CUDA_SUCCESS;
}

static void plan_again(launch *work) {
  gs_plan_free(&work->plan);
  gs_plan_launch(&work->plan, &work->request);
}

static CUresult run_plan(launch *work) {
  if (arrlen(work->plan.parts) > 1)
    GS_TRY(gs_mode_resume());
  if (!work->plan.exact || !gs_is_tracking())
    return run_blind(work, &work->plan.parts[0].footprint);
  if (arrlen(work->plan.parts) > gs_devices.open_count) {
    gs_devices_open_all();
    plan_again(work);
  }
  gs_stream *stream = NULL;
  GS_TRY(gs_stream_find(work->handle, &stream));
  if (arrlen(work->plan.parts) > 1) {
    CUresult result = prepare_parts(work, stream);
    if (result == CUDA_SUCCESS)
      return run_parts(work, stream);
    gs_fail(&work->kernel->obstacle, "another device could not take its part (%s)",
            gs_error_text(result));
    work->request.obstacle = work->kernel->obstacle.text;
    plan_again(work);
  }
  GS_TRY(gs_memory_prepare(stream, 0, &work->plan.parts[0].footprint));
  return queue_part(stream, work->plan.parts, work->call);
}

static void count_whole(gs_kernel_record *record, const char *reason, bool mattered) {
  record->launches++;
  record->missed_launches += mattered && gs_devices.count > 1;
  if (strcmp(record->reason.text, reason) != 0)
    gs_fail(&record->reason, "%s", reason);
}

static CUresult run_directly(const launch *work) {
  GS_TRY(run_blind(work, NULL));
  gs_launch request = {.grid = work->call->grid,
                       .block = work->call->block,
                       .always_split = gs_settings_in_use.split == GS_SPLIT_ALWAYS};
  bool is_wanted = gs_settings_in_use.split == GS_SPLIT_NEVER || gs_mode.shows_all_devices;
  count_whole(work->kernel->record, gs_mode.reason.text, !is_wanted && gs_launch_matters(&request));
  return CUDA_SUCCESS;
}

CUresult gs_api_launch(CUstream handle, const gs_kernel_call *call) {
  gs_kernel *kernel = gs_kernel_of(call->function);
  launch work = {.handle = handle, .call = call, .kernel = kernel};
  if (gs_mode.kind == GS_DIRECT)
    return run_directly(&work);
  char storage[(kernel->summary ? kernel->summary->argument_bytes : 0) + 1];
  work.request = describe(call, kernel, storage);
  gs_plan_launch(&work.plan, &work.request);
  CUresult result = run_plan(&work);
  if (result == CUDA_SUCCESS && arrlen(work.plan.parts) > 1) {
    kernel->record->launches++;
    kernel->record->split_launches++;
    kernel->credit = 0;
  } else if (result == CUDA_SUCCESS) {
    count_whole(kernel->record, work.plan.reason.text, work.plan.missed);
    kernel->credit = work.request.credit + work.plan.forgone;
    kernel->rests = gs_mode.rests;
  }
  gs_plan_free(&work.plan);
  return result;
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
                         given->numAttrs};
  return gs_api_launch(handle, &call);
}
