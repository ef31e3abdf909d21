// Events: pooled ones that order queues, and timers.
#pragma once

#include "runtime/device/queue.h"

/// Evaluates a call that would otherwise ruin a capture that is going on in any stream.
#define GS_BESIDE_CAPTURES(call)                                                                   \
  __extension__({                                                                                  \
    CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;                                    \
    gs_driver.cuThreadExchangeStreamCaptureMode(&mode_);                                           \
    CUresult beside_ = (call);                                                                     \
    gs_driver.cuThreadExchangeStreamCaptureMode(&mode_);                                           \
    beside_;                                                                                       \
  })

/// Marks the queue's present end with an event from the device's pool.
CUresult gs_queue_record(gs_queue queue, CUevent *event);
CUresult gs_queue_wait(gs_queue queue, CUevent event);
CUresult gs_event_query(CUevent event);
CUresult gs_event_synchronize(CUevent event);
void gs_event_recycle(int device, CUevent event);
void gs_events_close(void);

/// An event that keeps the time. It starts as zeros.
typedef struct gs_timer {
  CUevent event;
} gs_timer;

CUresult gs_timer_record(gs_timer *timer, gs_queue queue);
CUresult gs_timer_seconds(gs_timer start, gs_timer end, double *seconds);
void gs_timer_free(gs_timer *timer);
