#include "runtime/emulator/scheduler.h"

#include "runtime/emulator/extension.h"
#include "support/array.h"

#include <stdlib.h>

// Random priorities that rarely change let one stream run far ahead of another, which is what
// exposes a missing wait. Picking at random each time would keep the streams level.
enum { STEPS_PER_RESHUFFLE = 16, SUBMISSIONS_PER_BURST = 24, MOST_PENDING = 4096 };

emu_stream **emu_streams;

static pthread_cond_t host_function_done = PTHREAD_COND_INITIALIZER;
/// Allocating a graph's tasks afresh would cost more than the runtime whose time is being taken.
static emu_task **spare_tasks;
static int pending;
static int host_functions;
static double host_clock;

static unsigned draw(unsigned limit) {
  static unsigned short state[3];
  static bool seeded;
  for (int i = 0; !seeded && i < 3; i++)
    state[i] = (unsigned short)((emu_options.seed + 1) * 0x9E3779B97F4A7C15 >> (16 * (i + 1)));
  seeded = true;
  return (unsigned)nrand48(state) % limit;
}

void emu_task_assign(emu_task **holder, emu_task *task) {
  emu_task *old = *holder;
  if (task)
    task->references++;
  *holder = task;
  if (old && --old->references == 0)
    arrput(spare_tasks, old);
}

static emu_task *ready_task(const emu_stream *stream) {
  emu_task *task = stream->head < arrlen(stream->queue) ? stream->queue[stream->head] : NULL;
  if (!task || task->started)
    return NULL;
  GS_EACH (earlier, task->after)
    if (!(*earlier)->done)
      return NULL;
  return task;
}

static void finish(emu_task *task) {
  emu_stream *stream = task->stream;
  GS_EACH (earlier, task->after) {
    task->finished_at = GS_MAX(task->finished_at, (*earlier)->finished_at);
    emu_task_assign(earlier, NULL);
  }
  if (task->duration > 0)
    stream->context->busy_until[task->is_copy] = task->finished_at =
        GS_MAX(task->finished_at, stream->context->busy_until[task->is_copy]) + task->duration;
  arrfree(task->after);
  if (!task->from_graph)
    free(task->data);
  task->done = true;
  pending -= 1;
  host_functions -= task->on_own_thread;
  emu_task_assign(&stream->queue[stream->head++], NULL);
  if (2 * stream->head >= arrlen(stream->queue)) {
    arrdeln(stream->queue, 0, stream->head);
    stream->head = 0;
  }
}

static bool step(void);

static void *run_host_function(void *data) {
  emu_task *task = data;
  emu_forbid_calls();
  task->run(task);
  pthread_mutex_lock(&emu_mutex);
  finish(task);
  while (host_functions > 0 && step()) {
  }
  pthread_cond_broadcast(&host_function_done);
  pthread_mutex_unlock(&emu_mutex);
  return NULL;
}

static void start(emu_task *task) {
  emu_context *context = task->stream->context;
  task->started = true;
  if (task->run && context->fault == CUDA_SUCCESS) {
    pthread_t thread = 0;
    if (!task->on_own_thread) {
      context->fault = task->run(task);
    } else if (pthread_create(&thread, NULL, run_host_function, task) == 0) {
      pthread_detach(thread);
      return;
    } else {
      context->fault = CUDA_ERROR_OUT_OF_MEMORY;
    }
  }
  finish(task);
}

/// Runs one task. False if none is ready.
static bool step(void) {
  bool reshuffle = draw(STEPS_PER_RESHUFFLE) == 0;
  emu_task *best = NULL;
  GS_EACH (stream, emu_streams) {
    if (reshuffle || !(*stream)->priority)
      (*stream)->priority = 1 + draw(1U << 30);
    emu_task *task =
        !best || (*stream)->priority > best->stream->priority ? ready_task(*stream) : NULL;
    best = task ? task : best;
  }
  if (best)
    start(best);
  return best;
}

void emu_progress(void) {
  for (unsigned steps = 1 + draw(pending + 1); steps > 0 && step();)
    steps--;
}

static void add_dependence(emu_task *task, emu_task *earlier) {
  if (earlier && earlier->done) {
    task->finished_at = GS_MAX(task->finished_at, earlier->finished_at);
  } else if (earlier) {
    arrput(task->after, NULL);
    emu_task_assign(&arrlast(task->after), earlier);
  }
}

static bool is_blocking(const emu_stream *stream) {
  return !(stream->flags & CU_STREAM_NON_BLOCKING);
}

emu_task *emu_submit(emu_stream *stream, emu_task description, emu_task *after) {
  if (stream->capture) {
    arrput(stream->capture->tasks, description);
    return NULL;
  }
  emu_task *task = arrlen(spare_tasks) > 0 ? arrpop(spare_tasks) : GS_NEW(emu_task, 1);
  *task = description;
  task->stream = stream;
  task->finished_at = host_clock;
  add_dependence(task, after);
  add_dependence(task, stream->last);
  // The legacy stream and its context's blocking streams wait for each other.
  if (is_blocking(stream))
    GS_EACH (other, emu_streams)
      if ((*other)->context == stream->context && is_blocking(*other) &&
          (*other)->is_legacy != stream->is_legacy)
        add_dependence(task, (*other)->last);
  arrput(stream->queue, NULL);
  emu_task_assign(&arrlast(stream->queue), task);
  emu_task_assign(&stream->last, task);
  pending += 1;
  host_functions += task->on_own_thread;
  // With nothing executed there is no wrong order to expose, and the host is being timed.
  if (!emu_options.execute && pending == 1) {
    start(task);
    return task;
  }
  // The program may wait for a host function without calling CUDA again.
  while ((host_functions > 0 || emu_options.record) && step()) {
  }
  if (pending > MOST_PENDING || !emu_options.execute || draw(SUBMISSIONS_PER_BURST) == 0)
    emu_progress();
  return task;
}

void emu_drain(emu_task *task) {
  emu_task *held = NULL;
  emu_task_assign(&held, task);
  while (held && !held->done)
    if (!step())
      pthread_cond_wait(&host_function_done, &emu_mutex);
  if (held)
    host_clock = GS_MAX(host_clock, held->finished_at);
  emu_task_assign(&held, NULL);
}

void emu_drain_context(const emu_context *context) {
  emu_task **ends = NULL;
  GS_EACH (stream, emu_streams)
    if ((*stream)->context == context) {
      arrput(ends, NULL);
      emu_task_assign(&arrlast(ends), (*stream)->last);
    }
  GS_EACH (end, ends) {
    emu_drain(*end);
    emu_task_assign(end, NULL);
  }
  arrfree(ends);
}

double gridsplit_emulator_now(void) {
  pthread_mutex_lock(&emu_mutex);
  double now = host_clock;
  pthread_mutex_unlock(&emu_mutex);
  return now;
}

__attribute__((destructor)) static void print_clock(void) {
  if (emu_options.prints_clock)
    gs_warn("virtual microseconds: %.3f", 1e6 * host_clock);
}
