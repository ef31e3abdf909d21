#include "runtime/device/timeline.h"

#include "runtime/device/events.h"
#include "support/array.h"
#include "support/threads.h"
#include "support/volume.h"

#include <unistd.h>

// Drivers hold the host back long before a device has this many commands to do.
enum { MOST_PENDING = 8192, SPANS_A_READING = 256 };
// A host function may be waiting for this thread, which a queue full of events would block.
enum { MOST_BEHIND_HOST_FUNCTION = 128 };
static const double patience_at_exit = 2, patience_for_origin = 0.02;

typedef struct span {
  gs_queue queue;
  uint64_t track;
  gs_timer begin, end;
  gs_activity activity;
  gs_kernel_record *sampled; ///< Or NULL.
  gs_part_time sample;
} span;

/// Events of two contexts cannot be compared, so each device is tied to the host's clock.
typedef struct device_clock {
  span *pending;
  gs_timer *spare;
  uint64_t begun;
  gs_timer base; ///< A recent event, since the driver gives differences as floats.
  double base_time;
} device_clock;

const gs_activity gs_host_function = {.category = "host", .name = "host function"};
gs_subject gs_timeline_subject;
gs_trace_route gs_timeline_route;

static device_clock clocks[GS_MAX_DEVICES];
static span current; ///< It has no events unless it is being timed.
static int depth, pending_host_functions;
static bool is_finished;
static _Thread_local double wait_start;

static __typeof__(&gridsplit_emulator_now) virtual_now;
static double epoch;

static void start_clock(void) {
  virtual_now = gs_driver_find("gridsplit_emulator_now");
  epoch = gs_now();
}

static double host_time(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_clock);
  return virtual_now ? virtual_now() : gs_now() - epoch;
}

static CUresult record(gs_timer *timer, gs_queue queue) {
  gs_timer **spare = &clocks[queue.device].spare;
  *timer = arrlen(*spare) > 0 ? arrpop(*spare) : (gs_timer){0};
  return gs_timer_record(timer, queue);
}

static bool is_host_function(const span *which) {
  return which->activity.name == gs_host_function.name;
}

static void recycle(span *old) {
  pending_host_functions -= is_host_function(old);
  gs_timer **spare = &clocks[old->queue.device].spare;
  if (old->begin.event)
    arrput(*spare, old->begin);
  if (old->end.event)
    arrput(*spare, old->end);
  old->begin = old->end = (gs_timer){0};
}

/// An event in an empty stream happens at once, unless the hardware queues it behind other work.
static CUresult find_origin(int device) {
  device_clock *own = &clocks[device];
  gs_queue queue = {device, NULL};
  GS_TRY(gs_queue_create(&queue, false));
  CUresult result = record(&own->base, queue);
  own->base_time = host_time();
  for (double start = gs_now(); result == CUDA_SUCCESS && gs_now() - start < patience_for_origin;)
    if (gs_event_query(own->base.event) != CUDA_ERROR_NOT_READY) {
      own->base_time = host_time();
      break;
    }
  gs_queue_destroy(queue);
  if (result != CUDA_SUCCESS)
    gs_timer_free(&own->base);
  return result;
}

static CUresult read_span(device_clock *own, span *done) {
  double since_base = 0;
  GS_TRY(gs_timer_seconds(done->begin, done->end, &done->sample.seconds));
  if (gs_is_tracing) {
    GS_TRY(gs_timer_seconds(own->base, done->begin, &since_base));
    gs_timer old = own->base;
    own->base = done->begin;
    own->base_time += since_base;
    done->begin = old;
    gs_trace_slice(done->queue.device, done->track, &done->activity, own->base_time,
                   done->sample.seconds);
  }
  if (done->sampled)
    gs_report_sample(done->sampled, done->sample);
  return CUDA_SUCCESS;
}

static void give_up(span *lost) {
  if (gs_is_tracing)
    gs_trace_note_loss();
  recycle(lost);
}

/// A stream that is held up does not hold up the others.
static void read_finished(device_clock *own) {
  struct {
    uint64_t key;
  } *busy = NULL;
  size_t kept = 0;
  GS_EACH (next, own->pending) {
    CUresult result = hmgeti(busy, next->track) >= 0 ? CUDA_ERROR_NOT_READY : read_span(own, next);
    if (result == CUDA_ERROR_NOT_READY) {
      hmputs(busy, (__typeof__(*busy)){next->track});
      own->pending[kept++] = *next;
    } else {
      (result == CUDA_SUCCESS ? recycle : give_up)(next);
    }
  }
  arrsetlen(own->pending, kept);
  hmfree(busy);
}

static CUresult catch_up(int device, bool needs_origin) {
  GS_TRY(gs_device_use(device));
  CUresult result = needs_origin ? GS_BESIDE_CAPTURES(find_origin(device)) : CUDA_SUCCESS;
  read_finished(&clocks[device]);
  return result;
}

/// A context that is not the runtime's could be destroyed unseen, and captured work does not run.
static bool can_time(gs_queue queue) {
  CUcontext context = NULL;
  return gs_driver.cuCtxGetCurrent(&context) == CUDA_SUCCESS && context &&
         context == gs_devices.at[queue.device].context && !gs_queue_is_capturing(queue);
}

static bool is_blocking(const device_clock *own) {
  return pending_host_functions > 0 && !is_host_function(&current) &&
         arrlen(own->pending) >= MOST_BEHIND_HOST_FUNCTION;
}

static CUresult start(gs_queue queue) {
  device_clock *own = &clocks[queue.device];
  bool needs_origin = gs_is_tracing && !own->base.event;
  bool may_block = is_blocking(own);
  if (may_block && queue.device > 0)
    catch_up(0, false);
  if (may_block || needs_origin || ++own->begun % SPANS_A_READING == 0)
    GS_TRY(catch_up(queue.device, needs_origin));
  bool is_full = arrlen(own->pending) >= MOST_PENDING || is_blocking(own);
  return is_full ? CUDA_ERROR_OUT_OF_MEMORY : record(&current.begin, queue);
}

static void begin(gs_queue queue, gs_activity activity, gs_part_time sample) {
  gs_kernel_record *served = gs_timeline_subject.record;
  if (depth++ > 0 || !(gs_is_tracing || sample.weight > 0) || (!is_finished && !can_time(queue)))
    return;
  activity.launch = served ? gs_report.launches + 1 : 0;
  if (served && activity.name != gs_kernel_name(served))
    activity.kernel = gs_kernel_name(served);
  uint64_t track = queue.stream == CU_STREAM_PER_THREAD ? pthread_self() : (uint64_t)queue.stream;
  current = (span){.queue = queue, .track = track, .activity = activity, .sample = sample};
  current.sampled = sample.weight > 0 ? served : NULL;
  pending_host_functions += is_host_function(&current);
  if (is_finished || start(queue) != CUDA_SUCCESS)
    give_up(&current);
}

void gs_timeline_begin(gs_queue queue, gs_activity activity) {
  if (gs_timeline_route.bytes && activity.bytes) {
    activity.category = activity.name = "transfer";
    activity.route = gs_timeline_route;
  }
  begin(queue, activity, (gs_part_time){0});
}

void gs_timeline_begin_kernel(gs_queue queue, const gs_kernel_call *call) {
  const gs_subject *subject = &gs_timeline_subject;
  bool is_whole = call->function == subject->whole;
  if (subject->record && (is_whole || call->function == subject->part->handles[queue.device])) {
    gs_activity activity = {.category = is_whole ? "whole" : "part",
                            .name = gs_kernel_name(subject->record),
                            .blocks = gs_volume(call->grid)};
    begin(queue, activity, (gs_part_time){0, gs_threads(call->grid, call->block), subject->weight});
    return;
  }
  gs_activity activity = {"helper", "merge or copy", .bytes = gs_timeline_route.bytes};
  GS_EACH (stage, subject->inspector)
    if (call->function == stage->handles[queue.device])
      activity.name = "inspection";
  gs_timeline_begin(queue, activity);
}

CUresult gs_timeline_end(CUresult result) {
  if (--depth > 0 || !current.begin.event)
    return result;
  if (result != CUDA_SUCCESS) {
    recycle(&current);
  } else if (record(&current.end, current.queue) != CUDA_SUCCESS) {
    give_up(&current);
  } else {
    arrput(clocks[current.queue.device].pending, current);
    current = (span){0};
  }
  return result;
}

void gs_timeline_begin_host_wait(void) {
  wait_start = host_time();
}

CUresult gs_timeline_end_host_wait(const char *name, CUresult result) {
  gs_activity activity = gs_waiting(name);
  gs_trace_slice(GS_TRACE_HOST, pthread_self(), &activity, wait_start, host_time() - wait_start);
  return result;
}

void gs_timeline_close(void) {
  GS_EACH_DEVICE (device) {
    device_clock *own = &clocks[device];
    if (arrlen(own->pending) > 0)
      catch_up(device, false);
    GS_EACH (lost, own->pending)
      give_up(lost);
    GS_EACH (timer, own->spare)
      gs_timer_free(timer);
    gs_timer_free(&own->base);
    arrfree(own->pending);
    arrfree(own->spare);
  }
}

static void drain(int device, double *last_progress) {
  device_clock *own = &clocks[device];
  while (arrlen(own->pending) > 0 && gs_now() - *last_progress < patience_at_exit) {
    ptrdiff_t before = arrlen(own->pending);
    if (gs_event_query(own->pending->end.event) == CUDA_ERROR_NOT_READY)
      usleep(100);
    catch_up(device, false);
    if (arrlen(own->pending) < before)
      *last_progress = gs_now();
  }
}

void gs_timeline_finish(void) {
  double last_progress = gs_now();
  GS_EACH_DEVICE (device)
    if (gs_is_tracing)
      drain(device, &last_progress);
  gs_timeline_close();
  is_finished = true;
}
