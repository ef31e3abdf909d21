#include "runtime/api/batch/backlog.h"

#include "runtime/api/batch/halo_groups.h"
#include "runtime/api/batch/pump.h"
#include "runtime/api/batch/replay.h"
#include "runtime/api/batch/tuner.h"
#include "runtime/api/session.h"
#include "runtime/submit/holds.h"
#include "runtime/submit/playback.h"
#include "support/array_values.h"
#include "support/threads.h"

// Most loops' periods divide a batch's length. A longer graph runs a little faster, and takes
// longer to build.
enum { FIRST_LENGTH = 24, LAUNCHES_BEFORE_LONGEST = 4096 };
// A longer time between two calls is other work, which the devices should have overlapped.
static const double pause_seconds = 20e-6;

static gs_batch waiting;
static bool is_running;
static bool has_had_launches;
static double last_call;
static gs_kernel *hurried; ///< Its launch was flushed at once, as a pause was expected.

// On the emulator a seed should decide the order of work, and not the host's timing.
int gs_backlog_patience(void) {
  return gs_devices.are_emulated ? 500 : 1;
}

static bool has_paused(void) {
  return gs_now() - last_call > pause_seconds * gs_backlog_patience();
}

static void review_hurry(void) {
  if (hurried && !has_paused())
    hurried->pauses_at = 0;
  hurried = NULL;
}

// Behind a host function, which may be waiting for this thread, no call may risk a wait. And when
// memory is short, a launch must be able to return that error itself.
bool gs_backlog_is_open(void) {
  return !gs_settings_in_use.batch_off && gs_is_tracking() && !gs_is_crowded() &&
         gs_holds_are_over_now() && gs_pump_is_ready();
}

bool gs_backlog_is_empty(void) {
  return arrlen(waiting.tasks) == 0;
}

static CUresult run_waiting(void) {
  is_running = true;
  gs_pump_dismiss();
  gs_tuner_choose(&waiting);
  gs_tasks_coarsen(&waiting);
  CUresult result = gs_batch_run(&waiting);
  if (result == CUDA_SUCCESS)
    gs_tuner_observe(&waiting);
  waiting.follows_full = waiting.is_full;
  waiting.was_replayed = false;
  GS_CLEAR(waiting.tasks);
  GS_CLEAR(waiting.arguments);
  GS_CLEAR(waiting.results);
  GS_CLEAR(waiting.seals);
  is_running = false;
  gs_devices_leave();
  return result == CUDA_SUCCESS ? result : gs_session_poison(result);
}

CUresult gs_backlog_flush(void) {
  if (is_running)
    return CUDA_SUCCESS;
  review_hurry();
  if (gs_backlog_is_empty()) {
    waiting.follows_full = false;
    return CUDA_SUCCESS;
  }
  gs_kernel *last = arrlast(waiting.tasks).kernel;
  if (last && has_paused())
    last->pauses_at = arrlen(waiting.tasks);
  return run_waiting();
}

void gs_backlog_flush_if_due(void) {
  if (!waiting.follows_full ||
      gs_queue_query(waiting.stream->lanes[0]->queue) != CUDA_ERROR_NOT_READY)
    gs_backlog_flush();
}

CUresult gs_backlog_turn_to(const gs_stream *stream) {
  return stream == waiting.stream ? CUDA_SUCCESS : gs_backlog_flush();
}

static CUresult add(CUstream handle, const gs_task *task) {
  review_hurry();
  if (gs_backlog_is_empty()) {
    GS_TRY(gs_stream_find(handle, &waiting.stream));
    gs_pump_watch();
  }
  arrput(waiting.tasks, *task);
  if (task->kernel && task->kernel->pauses_at == arrlen(waiting.tasks))
    hurried = task->kernel;
  const gs_kernel *first = waiting.tasks->kernel;
  bool is_old = first && first->record->launches > LAUNCHES_BEFORE_LONGEST;
  waiting.is_full = arrlen(waiting.tasks) >= (is_old ? GS_LONGEST_BATCH : FIRST_LENGTH);
  CUresult result = hurried || waiting.is_full ? run_waiting() : CUDA_SUCCESS;
  last_call = gs_now();
  return result;
}

CUresult gs_backlog_add_launch(CUstream handle, gs_kernel *kernel, const gs_kernel_call *call,
                               const char *arguments) {
  gs_task task = {.kernel = kernel,
                  .function = call->function,
                  .shared_bytes = call->shared_bytes,
                  .first_argument = (int)arrlen(waiting.arguments)};
  memcpy(task.grid, call->grid, sizeof task.grid);
  memcpy(task.block, call->block, sizeof task.block);
  int size = kernel->summary->argument_bytes;
  // One more byte, so that a kernel with no arguments has some too.
  GS_APPEND(waiting.arguments, arguments, size);
  arrput(waiting.arguments, 0);
  has_had_launches = true;
  return add(handle, &task);
}

CUresult gs_backlog_add_move(CUstream handle, gs_move_task move) {
  if (has_had_launches && move.size <= GS_LARGEST_TAPED_MOVE && gs_backlog_is_open())
    return add(handle, &(gs_task){.move = move});
  gs_stream *stream = NULL;
  GS_TRY(gs_backlog_flush());
  GS_TRY(gs_stream_find(handle, &stream));
  return gs_move_task_run(stream, move);
}

void gs_backlog_forget_kernels(void) {
  hurried = NULL;
  gs_recordings_forget();
  gs_halo_groups_forget();
  gs_graphs_forget();
}

void gs_backlog_close(void) {
  gs_backlog_forget_kernels();
  gs_tuner_close();
  gs_tasks_forget_streams();
  has_had_launches = false;
}
