#include "runtime/api/batch/tasks.h"

#include "runtime/api/batch/halo_groups.h"
#include "runtime/api/schedule/timetable.h"
#include "runtime/memory/copies.h"
#include "support/array_values.h"
#include "support/hash.h"

static gs_range range_at(CUdeviceptr address, size_t size) {
  return (gs_range){gs_buffer_at(address), {address, address + size}};
}

CUresult gs_move_task_run(gs_stream *stream, gs_move_task move) {
  GS_TRY(gs_stream_fork(stream));
  gs_timetable_book_move(move.to, move.from, move.size);
  if (!move.from)
    return gs_memory_fill(stream, range_at(move.to, move.size), move.value, move.element_size);
  gs_range source = range_at(move.from, move.size);
  return gs_in_window(move.to) ? gs_memory_copy(stream, range_at(move.to, move.size), source)
                               : gs_memory_download(stream, (char *)move.to, true, source);
}

static uint64_t only_lane; ///< UINT64_MAX once a second stream has had a batch.

void gs_tasks_coarsen(gs_batch *batch) {
  // The other batches find out whether a kernel has grown. Few loops have this period.
  enum { SHORTEST_STREAK = 64, ONE_IN = 61 };
  static uint64_t count;
  uint64_t lane = batch->stream->lanes[0]->id;
  only_lane = !only_lane || only_lane == lane ? lane : UINT64_MAX;
  if (gs_devices.open_count > 1 || only_lane != lane || ++count % ONE_IN == 0)
    return;
  GS_EACH (task, batch->tasks)
    task->is_coarse = task->kernel && task->kernel->small_streak >= SHORTEST_STREAK &&
                      !task->kernel->inspector && task->tactic.devices <= 1 &&
                      task->kernel->pace.expected < GS_SHORTEST_PLACED_SECONDS &&
                      !gs_pace_is_being_timed(&task->kernel->pace);
}

void gs_tasks_forget_streams(void) {
  only_lane = 0;
}

static gs_kernel_call call_of(const gs_task *task, void **parameters) {
  return (gs_kernel_call){.function = task->function,
                          .grid = {task->grid[0], task->grid[1], task->grid[2]},
                          .block = {task->block[0], task->block[1], task->block[2]},
                          .shared_bytes = task->shared_bytes,
                          .parameters = parameters};
}

gs_launch gs_task_request(const gs_batch *batch, const gs_task *task) {
  gs_kernel_call call = call_of(task, NULL);
  gs_launch request =
      gs_describe_launch(&call, task->kernel, batch->arguments + task->first_argument);
  request.grid = task->grid;
  request.block = task->block;
  request.is_batched = true;
  request.is_pipelined = batch->is_full || batch->follows_full;
  request.is_coarse = task->is_coarse;
  request.tactic = task->tactic;
  if (task->tactic.devices)
    request.credit = 0;
  return request;
}

static CUresult run_launch(gs_batch *batch, const gs_task *task, const gs_plan *given,
                           gs_outcome *outcome) {
  const gs_field *fields = task->kernel->summary->parameters;
  void *parameters[arrlen(fields) + 1];
  GS_EACH (field, fields)
    parameters[field - fields] = batch->arguments + task->first_argument + field->offset;
  gs_kernel_call call = call_of(task, parameters);
  gs_launch request = gs_task_request(batch, task);
  request.given = given;
  return gs_dispatch(batch->stream->lanes[0]->queue.stream, &call, task->kernel, &request, outcome,
                     &batch->seals);
}

CUresult gs_tasks_run(gs_batch *batch, const gs_tape *tape) {
  gs_halo_group group = {0};
  GS_EACH (task, batch->tasks) {
    gs_task_result result = {.outcome.is_settled = true};
    GS_TRY(task->kernel
               ? run_launch(batch, task, gs_halo_plan(&group, batch, task), &result.outcome)
               : gs_move_task_run(batch->stream, task->move));
    result.end_node = tape ? tape->count : 0;
    arrput(batch->results, result);
  }
  return CUDA_SUCCESS;
}

void gs_tasks_add_key(char **key, const gs_batch *batch, const gs_task *tasks, ptrdiff_t count) {
  const uint64_t state[] = {gs_buffers_version(), gs_devices.open_count, gs_crew.version};
  GS_APPEND(*key, (const char *)state, sizeof state);
  for (const gs_task *task = tasks; task < tasks + count; task++) {
    gs_task placeless = *task;
    placeless.first_argument = 0;
    GS_APPEND(*key, (const char *)&placeless, sizeof placeless);
    if (!task->kernel)
      continue;
    const gs_summary *summary = task->kernel->summary;
    gs_launch launch = {.arguments = batch->arguments + task->first_argument};
    gs_key_add_arguments(key, &launch, summary->pointers);
    gs_key_add_arguments(key, &launch, task->is_coarse ? NULL : summary->scalars);
    gs_key_add_arguments(key, &launch, summary->inspector.arguments);
  }
  while (arrlen(*key) % sizeof(uint64_t) != 0)
    arrput(*key, 0);
}

uint64_t gs_key_hash(const char *key) {
  uint64_t hash = 0, word = 0;
  for (size_t at = 0; at < arrlenu(key); at += sizeof word) {
    memcpy(&word, key + at, sizeof word);
    hash = gs_hash(hash, word);
  }
  return hash;
}
