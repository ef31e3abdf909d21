#include "runtime/api/launch.h"

#include "runtime/api/inspection.h"
#include "runtime/api/session.h"
#include "runtime/api/streams.h"
#include "runtime/api/visible.h"
#include "runtime/plan/plan.h"
#include "runtime/submit/holds.h"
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
                       .credit = gs_credit_seconds(&kernel->credit),
                       .history = kernel->history};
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
  return gs_visible_end_writing_variables(&visible,
                                          gs_queue_launch(visible.queue, work->call, NULL));
}

static void plan_again(launch *work) {
  gs_plan_free(&work->plan);
  work->request.recalled = NULL;
  gs_plan_launch(&work->plan, &work->request);
}

static bool is_split(const launch *work) {
  return arrlen(work->plan.split.parts) > 1;
}

static void inspect(launch *work, gs_parts_job job) {
  gs_answers *answers = &work->kernel->answers;
  gs_answer answer;
  gs_message reason;
  if (gs_inspect(&answer, job, &work->request, &reason)) {
    work->request.answer = gs_answers_keep(answers, &work->request, answer);
  } else {
    gs_answer_free(&answer);
    gs_answers_waste(answers);
    work->kernel->no_answer = reason;
  }
  work->request.may_inspect = false;
  plan_again(work);
}

/// The plain program would load nothing at this launch, and so would not wait for the device.
static bool may_set_up(const launch *work) {
  const gs_kernel *kernel = work->kernel;
  bool is_first_split =
      kernel->history.splits == 0 && (kernel->record->launches > 0 || !work->request.always_split);
  return !(is_first_split || work->plan.needs_answer) || gs_holds_are_over();
}

/// Leaves a plan that runs whole if the launch turns out not to be split after all.
static CUresult try_split(launch *work) {
  gs_kernel *kernel = work->kernel;
  gs_parts_job job = {.call = work->call,
                      .arguments = work->request.arguments,
                      .kernel = kernel,
                      .function = &kernel->part,
                      .split = &work->plan.split};
  GS_TRY(gs_mode_resume());
  GS_TRY(gs_stream_find(work->handle, &job.stream));
  if (arrlen(work->plan.split.parts) > gs_devices.open_count) {
    gs_devices_open_all();
    plan_again(work);
  }
  if (work->plan.needs_answer)
    inspect(work, job);
  if (!is_split(work))
    return CUDA_SUCCESS;
  CUresult result = gs_parts_prepare(&job);
  if (result == CUDA_SUCCESS) {
    result = gs_parts_run(&job);
  } else {
    gs_fail(&kernel->obstacle, "another device could not take its part (%s)",
            gs_error_text(result));
    work->request.obstacle = kernel->obstacle.text;
    plan_again(work);
    result = CUDA_SUCCESS;
  }
  gs_parts_free(&job);
  return result;
}

static CUresult run_plan(launch *work) {
  if (is_split(work) && !may_set_up(work)) {
    work->request.obstacle = "a host function held up the preparations for a split";
    plan_again(work);
  }
  if (is_split(work))
    GS_TRY(try_split(work));
  if (is_split(work))
    return CUDA_SUCCESS;
  const gs_part *whole = work->plan.split.parts;
  if (!work->plan.exact || !gs_is_tracking())
    return run_blind(work, &whole->footprint);
  gs_stream *stream = NULL;
  GS_TRY(gs_stream_find(work->handle, &stream));
  return gs_run_whole(stream, work->call, work->kernel, whole);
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

static CUresult review_variables(launch *work) {
  gs_stream *stream = NULL;
  if (gs_is_tracking()) {
    GS_TRY(gs_stream_find(work->handle, &stream));
    gs_variables_review(stream);
  }
  for (ptrdiff_t i = 0; i < arrlen(work->kernel->variables); i++)
    if (!work->request.summary->variables[i].combiner.with)
      work->request.variables_version += gs_variable_version(work->kernel->variables[i]);
  return CUDA_SUCCESS;
}

CUresult gs_api_launch(CUstream handle, const gs_kernel_call *call) {
  gs_kernel *kernel = gs_kernel_of(call->function);
  launch work = {.handle = handle, .call = call, .kernel = kernel};
  if (gs_mode.kind == GS_DIRECT)
    return run_directly(&work);
  char storage[(kernel->summary ? kernel->summary->argument_bytes : 0) + 1];
  work.request = describe(call, kernel, storage);
  if (work.request.summary && kernel->variables)
    GS_TRY(review_variables(&work));
  if (work.request.summary && kernel->inspector && !kernel->cannot_inspect)
    gs_answers_consult(&kernel->answers, &work.request);
  work.request.recalled = gs_recall_find(&kernel->recall, &work.request);
  gs_plan_launch(&work.plan, &work.request);
  CUresult result = run_plan(&work);
  if (result == CUDA_SUCCESS && is_split(&work)) {
    kernel->record->launches++;
    kernel->record->split_launches++;
    kernel->history = work.plan.history;
  } else if (result == CUDA_SUCCESS) {
    const gs_message *reason = work.plan.reason.text[0] ? &work.plan.reason : &kernel->no_answer;
    count_whole(kernel->record, reason->text, work.plan.missed);
  }
  gs_credit_settle(&kernel->credit, work.request.credit, work.plan.gain, is_split(&work));
  gs_recall_keep(&kernel->recall, &work.request, &work.plan);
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
