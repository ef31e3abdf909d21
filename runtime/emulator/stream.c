#include "runtime/emulator/stream.h"

#include "runtime/emulator/census.h"
#include "runtime/emulator/graph.h"
#include "support/array.h"

#include <stdlib.h>

typedef struct CUevent_st {
  emu_context *context;
  unsigned flags;
  emu_task *record;
  uint64_t capture_id; ///< If it was last recorded during a capture.
} emu_event;

typedef struct host_call {
  CUhostFn function;
  CUstreamCallback callback;
  CUstream handle;
  void *data;
} host_call;

static struct {
  emu_event *key;
} *events;
static _Thread_local emu_stream *per_thread[EMU_DEVICES];

void emu_streams_sweep(void) {
  for (ptrdiff_t i = arrlen(emu_streams) - 1; i >= 0; i--) {
    emu_stream *stream = emu_streams[i];
    if (stream->destroyed && (!stream->last || stream->last->done)) {
      emu_task_assign(&stream->last, NULL);
      arrfree(stream->queue);
      free(stream);
      arrdel(emu_streams, i);
    }
  }
}

emu_stream *emu_stream_new(emu_context *context, unsigned flags) {
  emu_stream *stream = GS_NEW(emu_stream, 1);
  *stream = (emu_stream){.context = context, .flags = flags};
  arrput(emu_streams, stream);
  return stream;
}

static bool exists(const emu_stream *stream) {
  GS_EACH (known, emu_streams)
    if (*known == stream)
      return !stream->destroyed;
  return false;
}

static emu_stream *default_stream(emu_context *context, bool is_legacy) {
  emu_stream **own = &per_thread[context->device];
  if (!is_legacy)
    return exists(*own) ? *own : (*own = emu_stream_new(context, 0));
  GS_EACH (known, emu_streams)
    if ((*known)->is_legacy && (*known)->context == context)
      return *known;
  emu_stream *legacy = emu_stream_new(context, 0);
  legacy->is_legacy = true;
  return legacy;
}

CUresult emu_stream_find(CUstream handle, emu_stream **stream) {
  if (!handle || handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD) {
    EMU_TRY(emu_context_state(emu_current()));
    handle = default_stream(emu_current(), handle != CU_STREAM_PER_THREAD);
  }
  EMU_REQUIRE(exists(handle), INVALID_HANDLE);
  *stream = handle;
  return handle->context->fault;
}

CUresult emu_stream_for_work(CUstream handle, emu_stream **stream) {
  EMU_TRY(emu_stream_find(handle, stream));
  return (*stream)->context == emu_current() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

static void free_event(emu_event *event) {
  emu_alive.events--;
  (void)hmdel(events, event);
  emu_task_assign(&event->record, NULL);
  free(event);
}

static void destroy(emu_stream *stream) {
  emu_alive.streams -= stream->is_counted;
  stream->is_counted = false;
  stream->destroyed = true;
}

void emu_streams_reset(const emu_context *context) {
  emu_drain_context(context);
  GS_EACH (stream, emu_streams)
    if ((*stream)->context == context)
      destroy(*stream);
  emu_streams_sweep();
  for (ptrdiff_t i = hmlen(events) - 1; i >= 0; i--)
    if (events[i].key->context == context)
      free_event(events[i].key);
}

CUresult cuStreamCreate(CUstream *handle, unsigned flags) {
  EMU_ENTER_CONTEXT_OR(OUT_OF_MEMORY);
  EMU_REQUIRE(handle && flags <= CU_STREAM_NON_BLOCKING, INVALID_VALUE);
  *handle = emu_stream_new(context, flags);
  (*handle)->is_counted = true;
  emu_alive.streams++;
  return CUDA_SUCCESS;
}

CUresult cuStreamCreateWithPriority(CUstream *handle, unsigned flags, int priority) {
  (void)priority;
  return cuStreamCreate(handle, flags);
}

CUresult cuStreamDestroy(CUstream handle) {
  EMU_ENTER();
  EMU_REQUIRE(exists(handle), INVALID_HANDLE);
  destroy(handle);
  emu_streams_sweep();
  return CUDA_SUCCESS;
}

CUresult cuStreamGetFlags(CUstream handle, unsigned *flags) {
  EMU_ENTER();
  emu_stream *stream = NULL;
  EMU_TRY(emu_stream_find(handle, &stream));
  EMU_REQUIRE(flags, INVALID_VALUE);
  *flags = stream->flags;
  return CUDA_SUCCESS;
}

static CUresult finish(emu_task *task, const emu_context *context, bool waits) {
  emu_task *held = NULL;
  emu_task_assign(&held, task);
  if (waits)
    emu_drain(held);
  else
    emu_progress();
  bool done = !held || held->done;
  emu_task_assign(&held, NULL);
  return done || context->fault ? context->fault : CUDA_ERROR_NOT_READY;
}

static CUresult finish_stream(CUstream handle, bool waits) {
  EMU_ENTER();
  emu_stream *stream = NULL;
  EMU_TRY(emu_stream_find(handle, &stream));
  EMU_REQUIRE(!stream->capture, STREAM_CAPTURE_UNSUPPORTED);
  // Waiting for the legacy stream also waits for the blocking streams.
  return finish(stream->is_legacy && waits ? emu_submit(stream, (emu_task){0}, NULL) : stream->last,
                stream->context, waits);
}

CUresult cuStreamSynchronize(CUstream handle) {
  return finish_stream(handle, true);
}

CUresult cuStreamQuery(CUstream handle) {
  return finish_stream(handle, false);
}

CUresult emu_finish_context(emu_context *context) {
  EMU_ENTER();
  EMU_TRY(emu_context_state(context));
  GS_EACH (stream, emu_streams)
    EMU_REQUIRE((*stream)->context != context || !(*stream)->capture, STREAM_CAPTURE_UNSUPPORTED);
  emu_drain_context(context);
  return context->fault;
}

CUresult cuCtxSynchronize(void) {
  return emu_finish_context(emu_current());
}

static CUresult call_host(emu_task *task) {
  const host_call *call = task->data;
  if (call->function)
    call->function(call->data);
  else
    call->callback(call->handle, CUDA_SUCCESS, call->data);
  return CUDA_SUCCESS;
}

static CUresult submit_host_call(host_call call) {
  EMU_ENTER_OR(OUT_OF_MEMORY);
  emu_stream *stream = NULL;
  EMU_TRY(emu_stream_for_work(call.handle, &stream));
  EMU_REQUIRE(call.function || call.callback, INVALID_VALUE);
  host_call *copy = GS_NEW(host_call, 1);
  *copy = call;
  emu_submit(stream, (emu_task){.run = call_host, .on_own_thread = true, .data = copy}, NULL);
  return CUDA_SUCCESS;
}

CUresult cuLaunchHostFunc(CUstream handle, CUhostFn function, void *data) {
  return submit_host_call((host_call){function, NULL, handle, data});
}

CUresult cuStreamAddCallback(CUstream handle, CUstreamCallback callback, void *data,
                             unsigned flags) {
  EMU_REQUIRE(flags == 0, INVALID_VALUE);
  return submit_host_call((host_call){NULL, callback, handle, data});
}

static CUresult check_event(CUevent event) {
  return hmgeti(events, event) >= 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  EMU_ENTER_CONTEXT_OR(OUT_OF_MEMORY);
  EMU_REQUIRE(event && flags < CU_EVENT_INTERPROCESS, INVALID_VALUE);
  *event = GS_NEW(emu_event, 1);
  **event = (emu_event){context, flags, NULL, 0};
  __typeof__(*events) entry = {*event};
  emu_alive.events++;
  hmputs(events, entry);
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
  EMU_ENTER();
  EMU_TRY(check_event(event));
  free_event(event);
  return CUDA_SUCCESS;
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream handle, unsigned flags) {
  EMU_ENTER_OR(OUT_OF_MEMORY);
  emu_stream *stream = NULL;
  EMU_TRY(check_event(event));
  EMU_TRY(emu_stream_find(handle, &stream));
  EMU_REQUIRE(flags == 0, INVALID_VALUE);
  EMU_REQUIRE(event->context == stream->context, INVALID_HANDLE);
  event->capture_id = stream->capture ? stream->capture->id : 0;
  emu_task_assign(&event->record, emu_submit(stream, (emu_task){0}, NULL));
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream handle) {
  return cuEventRecordWithFlags(event, handle, 0);
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event, unsigned flags) {
  EMU_ENTER_OR(OUT_OF_MEMORY);
  emu_stream *stream = NULL;
  EMU_TRY(check_event(event));
  EMU_TRY(emu_stream_find(handle, &stream));
  EMU_REQUIRE(flags == 0, INVALID_VALUE);
  if (event->capture_id)
    return emu_capture_join(stream, event->capture_id);
  emu_submit(stream, (emu_task){0}, event->record);
  return CUDA_SUCCESS;
}

static CUresult finish_event(CUevent event, bool waits) {
  EMU_ENTER();
  EMU_TRY(check_event(event));
  EMU_TRY(emu_ruin_global_captures());
  return finish(event->record, event->context, waits);
}

CUresult cuEventSynchronize(CUevent event) {
  return finish_event(event, true);
}

CUresult cuEventQuery(CUevent event) {
  return finish_event(event, false);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  EMU_ENTER();
  EMU_TRY(check_event(start));
  EMU_TRY(check_event(end));
  EMU_REQUIRE(milliseconds, INVALID_VALUE);
  EMU_REQUIRE(start->record && end->record && start->context == end->context &&
                  !((start->flags | end->flags) & CU_EVENT_DISABLE_TIMING),
              INVALID_HANDLE);
  EMU_REQUIRE(start->record->done && end->record->done, NOT_READY);
  *milliseconds = (float)(1e3 * (end->record->finished_at - start->record->finished_at));
  return CUDA_SUCCESS;
}
