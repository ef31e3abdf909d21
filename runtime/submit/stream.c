#include "runtime/submit/stream.h"

#include "runtime/submit/legacy.h"
#include "support/array.h"

#include <pthread.h>
#include <stdlib.h>

static struct {
  CUstream key;
  gs_stream *value;
} *streams;

/// Another thread cannot name a per-thread stream, yet must record events on it. So each thread
/// gets a real stream in its place.
static struct {
  pthread_t key;
  CUstream value;
} *per_thread;

/// A blocking stream has had a visible command since the legacy stream's gate.
static bool has_blocking_gates;

static CUresult own_stream_of_thread(CUstream *handle) {
  pthread_t self = pthread_self();
  if (!(*handle = hmget(per_thread, self))) {
    gs_queue queue = {0};
    GS_TRY(gs_queue_create(&queue, true));
    hmput(per_thread, self, *handle = queue.stream);
    gs_legacy_add(*handle);
  }
  return CUDA_SUCCESS;
}

CUresult gs_stream_find(CUstream handle, gs_stream **stream) {
  if (handle == CU_STREAM_PER_THREAD)
    GS_TRY(own_stream_of_thread(&handle));
  if ((*stream = hmget(streams, handle)))
    return CUDA_SUCCESS;
  gs_queue queue = {0, handle};
  bool blocking = true;
  if (handle != CU_STREAM_LEGACY && !gs_legacy_has(handle))
    GS_TRY(gs_queue_is_blocking(queue, &blocking));
  *stream = GS_NEW(gs_stream, 1);
  (*stream)->blocking = blocking;
  (*stream)->lanes[0] = gs_lane_new(queue);
  hmput(streams, handle, *stream);
  return CUDA_SUCCESS;
}

static void destroy_lane(gs_lane *lane) {
  if (!lane)
    return;
  gs_queue queue = lane->queue;
  gs_lane_free(lane);
  gs_queue_destroy(queue);
}

static void free_stream(gs_stream *stream) {
  gs_lane_free(stream->lanes[0]);
  GS_EACH_DEVICE (device) {
    if (device > 0)
      destroy_lane(stream->lanes[device]);
    destroy_lane(stream->outgoing[device]);
    destroy_lane(stream->incoming[device]);
    gs_staging_retire(&stream->staging[device]);
  }
  gs_fence_assign(&stream->gate, NULL);
  free(stream);
}

static void follow(gs_lane *lane, const gs_lane *side) {
  if (side && side->end && gs_lane_wait(lane, side->end) != CUDA_SUCCESS)
    gs_fence_finish(side->end);
}

void gs_stream_forget(CUstream handle) {
  gs_stream *stream = hmget(streams, handle);
  if (!stream)
    return;
  // Its work goes on, and the driver's own waits for the real stream must cover all of it.
  gs_stream_join(stream);
  GS_EACH_DEVICE (device) {
    follow(stream->lanes[0], stream->outgoing[device]);
    follow(stream->lanes[0], stream->incoming[device]);
  }
  free_stream(stream);
  (void)hmdel(streams, handle);
}

void gs_streams_close(void) {
  for (ptrdiff_t i = 0; i < hmlen(streams); i++)
    free_stream(streams[i].value);
  hmfree(streams);
  for (ptrdiff_t i = 0; i < hmlen(per_thread); i++)
    gs_queue_destroy((gs_queue){0, per_thread[i].value});
  hmfree(per_thread);
  gs_legacy_close();
  gs_staging_close();
}

static gs_stream *legacy_stream(void) {
  CUstream handle = CU_STREAM_LEGACY;
  return hmget(streams, handle);
}

typedef CUresult visitor(gs_stream *related, void *data);

/// Visits the streams whose earlier work the next command of `stream` follows: the legacy stream
/// and the blocking ones wait for each other. NULL stands for all streams.
static CUresult visit_related(gs_stream *stream, visitor *visit, void *data) {
  gs_stream *legacy = legacy_stream();
  if (stream && stream != legacy) {
    if (stream->blocking && legacy)
      GS_TRY(visit(legacy, data));
    return visit(stream, data);
  }
  for (ptrdiff_t i = 0; i < hmlen(streams); i++)
    if (!stream || streams[i].value->blocking)
      GS_TRY(visit(streams[i].value, data));
  return CUDA_SUCCESS;
}

static CUresult open_lane(gs_lane **lane, int device) {
  gs_queue queue = {device, NULL};
  if (!*lane) {
    GS_TRY(gs_queue_create(&queue, false));
    *lane = gs_lane_new(queue);
  }
  return CUDA_SUCCESS;
}

/// A command in the legacy stream orders all blocking streams, those that have been destroyed too.
/// An event in the real legacy stream follows them all, so it serves as their gate.
static CUresult collect_blocking_gates(gs_stream *legacy) {
  if (!has_blocking_gates)
    return CUDA_SUCCESS;
  gs_stream_set_gate(legacy);
  return gs_fence_close(legacy->gate);
}

CUresult gs_stream_lane(gs_stream *stream, int device, gs_lane **lane) {
  gs_stream *legacy = legacy_stream();
  if (stream == legacy)
    GS_TRY(collect_blocking_gates(legacy));
  GS_TRY(open_lane(&stream->lanes[device], device));
  *lane = stream->lanes[device];
  if (device == 0)
    return CUDA_SUCCESS;
  GS_TRY(gs_lane_wait(*lane, legacy && stream->blocking ? legacy->gate : NULL));
  return gs_lane_wait(*lane, stream->gate);
}

CUresult gs_stream_side_lane(gs_stream *stream, int device, bool is_outgoing, gs_lane **lane) {
  gs_lane **own = &(is_outgoing ? stream->outgoing : stream->incoming)[device];
  GS_TRY(open_lane(own, device));
  *lane = *own;
  return CUDA_SUCCESS;
}

CUresult gs_stream_fork(gs_stream *stream) {
  gs_stream *legacy = legacy_stream();
  GS_TRY(gs_fence_close(legacy && stream->blocking ? legacy->gate : NULL));
  return gs_fence_close(stream->gate);
}

static CUresult wait_for_lanes(gs_stream *related, void *lane) {
  GS_EACH_DEVICE (device)
    if (device > 0 && related->lanes[device])
      GS_TRY(gs_lane_wait(lane, related->lanes[device]->end));
  return CUDA_SUCCESS;
}

CUresult gs_stream_join(gs_stream *stream) {
  return visit_related(stream, wait_for_lanes, stream->lanes[0]);
}

void gs_stream_set_gate(gs_stream *stream) {
  gs_fence_assign(&stream->gate, gs_lane_advance(stream->lanes[0]));
  if (stream->blocking)
    has_blocking_gates = stream != legacy_stream();
}

static CUresult add_end(gs_lane *lane, gs_fence ***ends) {
  if (!lane || !lane->end || gs_fence_is_known_done(lane->end))
    return CUDA_SUCCESS;
  GS_TRY(gs_fence_close(lane->end));
  arrput(*ends, NULL);
  gs_fence_assign(&arrlast(*ends), lane->end);
  return CUDA_SUCCESS;
}

static CUresult collect_ends(gs_stream *related, void *ends) {
  for (int device = 1; device < gs_devices.open_count; device++)
    GS_TRY(add_end(related->lanes[device], ends));
  return CUDA_SUCCESS;
}

/// A spill can be the last command, with nothing on the other lanes behind it.
static CUresult collect_side_ends(gs_stream *related, void *ends) {
  for (int device = 1; device < gs_devices.open_count; device++) {
    GS_TRY(add_end(related->outgoing[device], ends));
    GS_TRY(add_end(related->incoming[device], ends));
  }
  return CUDA_SUCCESS;
}

CUresult gs_stream_ends(gs_stream *stream, gs_fence ***ends) {
  if (!stream)
    GS_TRY(visit_related(NULL, collect_side_ends, ends));
  if (stream && gs_devices.open_count > 1)
    GS_TRY(add_end(stream->lanes[0], ends));
  return visit_related(stream, collect_ends, ends);
}
