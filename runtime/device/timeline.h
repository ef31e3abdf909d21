// Times commands with a pair of events each: all of them for the trace, and the parts of some
// launches for the report. It reads the events when they are done, and never waits before exit.
#pragma once

#include "runtime/device/code.h"
#include "runtime/device/queue.h"
#include "runtime/output/trace.h"
#include "runtime/report.h"

/// The launch that the present commands serve.
typedef struct gs_subject {
  gs_kernel_record *record; ///< NULL if there is none.
  CUfunction whole;
  const gs_function *part, *inspector;
  double weight; ///< Of its sample. 0 if it is none.
} gs_subject;

extern gs_subject gs_timeline_subject;
/// The transfer that they make.
extern gs_trace_route gs_timeline_route;

/// Evaluates `command`, which queues work on `queue`. The device's context must be current.
#define GS_TRACED(queue, activity, command)                                                        \
  (gs_is_tracing ? (gs_timeline_begin(queue, activity), gs_timeline_end(command)) : (command))

static inline gs_activity gs_moving(const char *name, uint64_t bytes) {
  return (gs_activity){.category = "copy", .name = name, .bytes = bytes};
}

static inline gs_activity gs_waiting(const char *name) {
  return (gs_activity){.category = "wait", .name = name};
}

extern const gs_activity gs_host_function;

/// Of nested commands, the outermost is timed.
void gs_timeline_begin(gs_queue queue, gs_activity activity);
void gs_timeline_begin_kernel(gs_queue queue, const gs_kernel_call *call);
CUresult gs_timeline_end(CUresult result);

/// Evaluates `wait`, which blocks this thread. It needs no lock.
#define GS_HOST_WAIT(name, wait)                                                                   \
  (gs_is_tracing ? (gs_timeline_begin_host_wait(), gs_timeline_end_host_wait(name, wait)) : (wait))

void gs_timeline_begin_host_wait(void);
CUresult gs_timeline_end_host_wait(const char *name, CUresult result);

/// Reads what is done and frees all events. Call before the contexts go.
void gs_timeline_close(void);
/// For good. A trace first waits for the devices, until they have been stuck for two seconds.
void gs_timeline_finish(void);
