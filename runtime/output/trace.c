#include "runtime/output/trace.h"

#include "runtime/output/json_text.h"
#include "runtime/report.h"
#include "support/array_values.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <unistd.h>

enum { BUFFERED_BYTES = 1 << 16, MOST_TRACKS = 4096, FIRST_TRACK_ID = 100 };

typedef struct track {
  uint64_t key;
  int id;
  int64_t end; ///< Of its latest slice, in nanoseconds.
} track;

bool gs_is_tracing;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int file = -1;
/// Not stdio's buffer, which a forked child would write again at its exit.
static char *unwritten;
static track *tracks[GS_MAX_DEVICES + 1];
static uint64_t losses;

static void flush(void) {
  for (ptrdiff_t done = 0; file >= 0 && done < arrlen(unwritten);) {
    ssize_t count = write(file, unwritten + done, arrlen(unwritten) - done);
    if (count < 0 && errno != EINTR) {
      gs_warn("GRIDSPLIT_TRACE: cannot write the trace: %s", strerror(errno));
      close(file);
      file = -1;
    }
    done += GS_MAX(count, 0);
  }
  GS_CLEAR(unwritten);
}

static int append(const char *text, size_t size, void *unused) {
  (void)unused;
  GS_APPEND(unwritten, text, size);
  return 0;
}

static void add_event(const char *separator, json_t *event) {
  append(separator, strlen(separator), NULL);
  json_dump_callback(event, append, NULL, JSON_COMPACT | JSON_REAL_PRECISION(15));
  json_decref(event);
  if (arrlen(unwritten) >= BUFFERED_BYTES)
    flush();
}

// Viewers keep process 0 for the idle task.
static int process_of(int device) {
  return device - GS_TRACE_HOST + 1;
}

static json_t *naming(const char *kind, int device, int id, json_t *name) {
  return json_pack("{ss ss si si s{so}}", "ph", "M", "name", kind, "pid", process_of(device), "tid",
                   id, "args", "name", name);
}

static json_t *process_naming(int device) {
  const char *name = device == GS_TRACE_HOST ? "host" : gs_report.devices[device].name;
  return naming("process_name", device, process_of(device), gs_json_text(name));
}

void gs_trace_open(int descriptor) {
  file = descriptor;
  add_event("[\n", process_naming(GS_TRACE_HOST));
  flush();
  gs_is_tracing = true;
}

static track *track_of(int device, uint64_t key) {
  static int next_id = FIRST_TRACK_ID;
  track **own = &tracks[device - GS_TRACE_HOST];
  if (!*own && device != GS_TRACE_HOST)
    add_event(",\n", process_naming(device));
  if (hmgeti(*own, key) < 0) {
    if (hmlen(*own) == MOST_TRACKS)
      hmfree(*own);
    add_event(",\n", naming("thread_name", device, next_id,
                            json_string(device == GS_TRACE_HOST ? "thread" : "stream")));
    track fresh = {key, next_id++, 0};
    hmputs(*own, fresh);
  }
  return hmgetp(*own, key);
}

static json_t *unless_zero(uint64_t number) {
  return number ? json_integer((json_int_t)number) : NULL;
}

static json_t *details_of(const gs_activity *activity) {
  const gs_trace_route *route = activity->route.bytes ? &activity->route : NULL;
  return json_pack("{so* so* so* so* so* so*}", "kernel", gs_json_text(activity->kernel), "launch",
                   unless_zero(activity->launch), "blocks", unless_zero(activity->blocks), "bytes",
                   unless_zero(activity->bytes), "from", route ? json_integer(route->from) : NULL,
                   "to", route ? json_integer(route->to) : NULL);
}

void gs_trace_slice(int device, uint64_t key, const gs_activity *activity, double start,
                    double seconds) {
  pthread_mutex_lock(&lock);
  if (file >= 0 && seconds > 0) {
    track *own = track_of(device, key);
    // Rounding must not make neighbours overlap, which the format forbids.
    int64_t begin = GS_MAX((int64_t)(1e9 * start), own->end);
    own->end = GS_MAX((int64_t)(1e9 * (start + seconds)), begin);
    add_event(",\n", json_pack("{ss ss so si si sf sf so}", "ph", "X", "cat", activity->category,
                               "name", gs_json_text(activity->name), "pid", process_of(device),
                               "tid", own->id, "ts", (double)begin / 1e3, "dur",
                               (double)(own->end - begin) / 1e3, "args", details_of(activity)));
  }
  pthread_mutex_unlock(&lock);
}

void gs_trace_note_loss(void) {
  losses++;
}

void gs_trace_close(void) {
  pthread_mutex_lock(&lock);
  append("\n]\n", 3, NULL);
  flush();
  if (file >= 0 && close(file) != 0)
    gs_warn("GRIDSPLIT_TRACE: cannot write the trace: %s", strerror(errno));
  file = -1;
  pthread_mutex_unlock(&lock);
  if (losses)
    gs_warn("GRIDSPLIT_TRACE: %" PRIu64 " commands are missing: they were queued behind a host "
            "function, had not ended, or had failed",
            losses);
}
