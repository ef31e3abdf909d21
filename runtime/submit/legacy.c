#include "runtime/submit/legacy.h"

#include "runtime/device/events.h"
#include "runtime/device/queue.h"
#include "support/array.h"

typedef struct blocking_stream {
  CUstream key;
  bool is_ahead;  ///< It has work that the legacy stream has not waited for.
  bool is_behind; ///< The reverse.
} blocking_stream;

static blocking_stream *streams;

void gs_legacy_add(CUstream blocking) {
  hmputs(streams, ((blocking_stream){blocking, false, true}));
}

bool gs_legacy_has(CUstream handle) {
  return hmgeti(streams, handle) >= 0;
}

void gs_legacy_close(void) {
  hmfree(streams);
}

static CUresult wait_for(CUstream waiter, CUstream awaited) {
  CUevent event = NULL;
  GS_TRY(gs_queue_record((gs_queue){0, awaited}, &event));
  CUresult result = gs_queue_wait((gs_queue){0, waiter}, event);
  gs_event_recycle(0, event);
  return result;
}

static CUresult hold_legacy_back(blocking_stream *stream) {
  if (!stream->is_ahead || gs_queue_is_capturing((gs_queue){0, stream->key}))
    return CUDA_SUCCESS;
  stream->is_ahead = false;
  return wait_for(CU_STREAM_LEGACY, stream->key);
}

static CUresult catch_up(blocking_stream *stream) {
  stream->is_ahead = true;
  if (!stream->is_behind || gs_queue_is_capturing((gs_queue){0, stream->key}))
    return CUDA_SUCCESS;
  stream->is_behind = false;
  return wait_for(stream->key, CU_STREAM_LEGACY);
}

CUresult gs_legacy_order(CUstream handle) {
  if (handle != CU_STREAM_LEGACY)
    return gs_legacy_has(handle) ? catch_up(hmgetp(streams, handle)) : CUDA_SUCCESS;
  for (ptrdiff_t i = 0; i < hmlen(streams); i++) {
    GS_TRY(hold_legacy_back(&streams[i]));
    streams[i].is_behind = true;
  }
  return CUDA_SUCCESS;
}

CUresult gs_legacy_order_all(void) {
  GS_TRY(gs_legacy_order(CU_STREAM_LEGACY));
  for (ptrdiff_t i = 0; i < hmlen(streams); i++) {
    GS_TRY(catch_up(&streams[i]));
    streams[i].is_behind = true;
  }
  return CUDA_SUCCESS;
}

CUresult gs_legacy_remove(CUstream handle) {
  CUresult result = gs_legacy_has(handle) && gs_devices.at[0].slice
                        ? hold_legacy_back(hmgetp(streams, handle))
                        : CUDA_SUCCESS;
  (void)hmdel(streams, handle);
  return result;
}
