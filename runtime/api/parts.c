#include "runtime/api/parts.h"

#include "runtime/api/session.h"
#include "runtime/device/helpers.h"
#include "runtime/submit/scratch.h"
#include "support/array.h"
#include "support/volume.h"

#include <string.h>

static gs_merge *new_merge(gs_parts_job *job) {
  arrput(job->merges, (gs_merge){0});
  return &arrlast(job->merges);
}

static CUresult prepare_variables(gs_parts_job *job) {
  gs_code *code = job->function->code;
  int count = (int)arrlen(job->split->parts);
  const gs_module_variable *uses = job->kernel->summary->variables;
  gs_variable **variables = job->kernel->variables;
  GS_EACH (use, uses)
    GS_EACH (part, job->split->parts)
      if (!use->combiner.with)
        GS_TRY(gs_variable_prepare(variables[use - uses], code, job->stream, part->device));
  GS_EACH (use, uses)
    if (use->combiner.with && !job->results && count > 1)
      GS_TRY(gs_variable_begin_merge(variables[use - uses], code, job->stream, count, use,
                                     new_merge(job)));
  return CUDA_SUCCESS;
}

// A transfer is queued before any part that could write its bytes.
CUresult gs_parts_prepare(gs_parts_job *job) {
  static uint64_t batches;
  const gs_split *split = job->split;
  GS_EACH (part, split->parts)
    GS_TRY(gs_function_load(job->function, part->device));
  // Another architecture's code may need more registers.
  if (job->function == &job->kernel->part &&
      gs_volume(job->call->block) > (uint32_t)job->function->max_threads)
    return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  if (gs_split_has_gaps(split, true))
    GS_TRY(gs_helpers_load());
  GS_TRY(gs_stream_fork(job->stream));
  GS_EACH (part, split->parts)
    GS_TRY(gs_memory_untangle(job->stream, &part->footprint));
  GS_EACH (part, split->parts)
    gs_memory_define_inputs(&part->footprint);
  GS_EACH (contest, split->contests)
    gs_contest_announce(contest);
  job->batch = ++batches;
  GS_EACH (part, split->parts)
    GS_TRY(gs_memory_prepare(job->stream, part->device, &part->footprint, job->batch));
  gs_scratch_rewind();
  GS_EACH (contest, split->contests)
    GS_TRY(gs_contest_begin(contest, job->stream, new_merge(job)));
  return prepare_variables(job);
}

/// An empty array for the uses of one command.
static gs_use **fresh_uses(void) {
  static gs_use *uses;
  GS_CLEAR(uses);
  return &uses;
}

/// Adds the part's own uses to `*uses`.
static CUresult queue_part(const gs_parts_job *job, const gs_part *part, gs_kernel_call call,
                           gs_use **uses) {
  bool is_inspector = job->results;
  call.expected = is_inspector ? NULL : part->boxes;
  gs_memory_add_uses(uses, part->device, &part->footprint);
  GS_TRY(gs_submit_timed(job->sample, job->stream, part->device, &call, *uses, arrlenu(*uses)));
  gs_memory_note_writes(part->device, &part->footprint);
  if (!is_inspector)
    gs_report_launch(part->device, call.grid);
  return CUDA_SUCCESS;
}

static void translate_pointers(const gs_summary *summary, char *arguments, int device) {
  GS_EACH (pointer, summary->pointers) {
    CUdeviceptr address = gs_device_address(device, gs_pointer_argument(pointer, arguments));
    memcpy(arguments + pointer->offset, &address, sizeof address);
  }
}

static CUresult run_part(const gs_parts_job *job, const gs_part *part) {
  const gs_summary *summary = job->kernel->summary;
  const gs_use *result = job->results ? &job->results[part->device] : NULL;
  char arguments[summary->argument_bytes + 1];
  memcpy(arguments, job->arguments, summary->argument_bytes);
  if (!summary->translates && !result)
    translate_pointers(summary, arguments, part->device);
  gs_part_arguments more = {
      .window = {gs_devices.at[0].window, gs_devices.window_size, gs_device_shift(part->device)},
      .results = result ? gs_device_address(part->device, result->begin) : 0};
  ptrdiff_t count = arrlen(summary->parameters);
  void *parameters[count + GS_PART_ARGUMENT_COUNT];
  for (ptrdiff_t i = 0; i < count; i++)
    parameters[i] = arguments + summary->parameters[i].offset;

  gs_kernel_call call = *job->call;
  call.function = job->function->handles[part->device];
  call.parameters = parameters;
  call.extra = NULL;
  call.shared_bytes = result ? 0 : call.shared_bytes;
  for (int axis = 0; axis < 3; axis++) {
    more.first_block[axis] = part->blocks.first[axis];
    more.grid[axis] = job->call->grid[axis];
    call.grid[axis] = part->blocks.last[axis] - part->blocks.first[axis] + 1;
    parameters[count + axis] = &more.first_block[axis];
    parameters[count + 3 + axis] = &more.grid[axis];
    parameters[count + 6 + axis] = &more.window[axis];
  }
  parameters[count + 9] = &more.results;
  GS_TRY(gs_memory_prepare_the_rest(job->stream, part->device, &part->footprint, job->batch));
  GS_EACH (merge, job->merges)
    GS_TRY(gs_merge_clear(merge, job->stream, part->device));
  gs_use **uses = fresh_uses();
  if (result)
    arrput(*uses, *result);
  GS_EACH (use, summary->variables)
    gs_variable_add_use(uses, job->kernel->variables[use - summary->variables], part->device,
                        use->combiner.with && !result);
  return queue_part(job, part, call, uses);
}

static void note_written_variables(const gs_kernel *kernel, gs_stream *stream) {
  for (ptrdiff_t i = 0; i < arrlen(kernel->variables); i++)
    if (kernel->summary->variables[i].combiner.with)
      gs_variables_note_write(kernel->variables[i], stream->lanes[0]);
}

static CUresult finish(const gs_parts_job *job) {
  // Neighbours will wait for a part, and should not wait for what follows it.
  GS_EACH (part, job->split->parts) {
    GS_TRY(gs_submit_mark(job->stream, part->device));
    gs_memory_note_repeats(part->device, &part->footprint);
  }
  const gs_merge *merge = job->merges;
  GS_EACH (contest, job->split->contests)
    GS_TRY(gs_contest_finish(contest, job->stream, merge++));
  for (; merge - job->merges < arrlen(job->merges); merge++)
    GS_TRY(gs_merge_finish(merge, job->stream));
  if (!job->results)
    note_written_variables(job->kernel, job->stream);
  return CUDA_SUCCESS;
}

CUresult gs_parts_run(const gs_parts_job *job) {
  GS_EACH (part, job->split->parts) {
    CUresult result = run_part(job, part);
    // Half a launch cannot be taken back.
    if (result != CUDA_SUCCESS)
      return part == job->split->parts || job->results ? result : gs_session_poison(result);
  }
  CUresult result = finish(job);
  return result == CUDA_SUCCESS ? result : gs_session_poison(result);
}

void gs_parts_free(gs_parts_job *job) {
  GS_EACH (merge, job->merges)
    gs_merge_free(merge);
  arrfree(job->merges);
}

CUresult gs_run_whole(const gs_parts_job *job) {
  const gs_part *part = job->split->parts;
  GS_TRY(gs_memory_untangle(job->stream, &part->footprint));
  GS_TRY(gs_memory_prepare(job->stream, 0, &part->footprint, 0));
  GS_TRY(queue_part(job, part, *job->call, fresh_uses()));
  note_written_variables(job->kernel, job->stream);
  return CUDA_SUCCESS;
}
