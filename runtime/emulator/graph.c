#include "runtime/emulator/graph.h"

#include "runtime/emulator/census.h"
#include "runtime/emulator/nodes.h"
#include "runtime/emulator/stream.h"
#include "support/array.h"

#include <stdlib.h>

CUresult cuStreamBeginCapture(CUstream handle, CUstreamCaptureMode mode) {
  static uint64_t last_id;
  EMU_ENTER();
  emu_stream *stream = NULL;
  EMU_TRY(emu_stream_find(handle, &stream));
  EMU_REQUIRE(mode <= CU_STREAM_CAPTURE_MODE_RELAXED, INVALID_VALUE);
  EMU_REQUIRE(!stream->is_legacy, STREAM_CAPTURE_UNSUPPORTED);
  EMU_REQUIRE(!stream->capture, ILLEGAL_STATE);
  stream->capture = GS_NEW(emu_graph, 1);
  *stream->capture = (emu_graph){.id = ++last_id, .references = 1, .origin = stream};
  stream->capture->is_global = mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
  return CUDA_SUCCESS;
}

static _Thread_local CUstreamCaptureMode threads_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  EMU_REQUIRE(mode && *mode <= CU_STREAM_CAPTURE_MODE_RELAXED, INVALID_VALUE);
  CUstreamCaptureMode before = threads_mode;
  threads_mode = *mode;
  *mode = before;
  return CUDA_SUCCESS;
}

CUresult emu_ruin_global_captures(void) {
  bool ruins = false;
  GS_EACH (stream, emu_streams)
    if (threads_mode == CU_STREAM_CAPTURE_MODE_GLOBAL && (*stream)->capture &&
        (*stream)->capture->is_global)
      ruins = (*stream)->capture->is_ruined = true;
  return ruins ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : CUDA_SUCCESS;
}

CUresult emu_capture_join(emu_stream *stream, uint64_t capture_id) {
  GS_EACH (other, emu_streams)
    if ((*other)->capture && (*other)->capture->id == capture_id) {
      EMU_REQUIRE(!stream->capture || stream->capture == (*other)->capture, STREAM_CAPTURE_MERGE);
      stream->capture = (*other)->capture;
      return CUDA_SUCCESS;
    }
  return CUDA_ERROR_CAPTURED_EVENT;
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph *graph) {
  EMU_ENTER();
  emu_stream *stream = NULL;
  EMU_TRY(emu_stream_find(handle, &stream));
  EMU_REQUIRE(graph, INVALID_VALUE);
  EMU_REQUIRE(stream->capture, ILLEGAL_STATE);
  EMU_REQUIRE(stream->capture->origin == stream, STREAM_CAPTURE_UNMATCHED);
  *graph = stream->capture;
  emu_alive.graphs++;
  GS_EACH (other, emu_streams)
    if ((*other)->capture == *graph)
      (*other)->capture = NULL;
  return (*graph)->is_ruined ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status) {
  EMU_ENTER();
  emu_stream *stream = NULL;
  EMU_TRY(status ? emu_stream_find(handle, &stream) : CUDA_ERROR_INVALID_VALUE);
  *status = stream->capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}

CUresult emu_require_no_capture(CUstream handle) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  EMU_TRY(cuStreamIsCapturing(handle, &status));
  if (status == CU_STREAM_CAPTURE_STATUS_NONE)
    return CUDA_SUCCESS;
  gs_warn("the emulator cannot capture stream-ordered allocation");
  return CUDA_ERROR_NOT_SUPPORTED;
}

// A captured graph never changes here, so it serves as its own executable.
CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                     unsigned long long flags) {
  EMU_ENTER_CONTEXT_OR(OUT_OF_MEMORY);
  (void)flags;
  EMU_REQUIRE(executable && graph, INVALID_VALUE);
  emu_alive.graphs++;
  graph->references += !graph->nodes;
  *executable = (CUgraphExec)(graph->nodes ? emu_nodes_instantiate(graph) : graph);
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream handle) {
  EMU_ENTER_OR(OUT_OF_MEMORY);
  emu_stream *stream = NULL;
  EMU_TRY(executable ? emu_stream_for_work(handle, &stream) : CUDA_ERROR_INVALID_VALUE);
  EMU_REQUIRE(!stream->capture, STREAM_CAPTURE_UNSUPPORTED);
  emu_graph *graph = (emu_graph *)executable;
  if (graph->nodes)
    emu_nodes_launch(graph, stream);
  GS_EACH (task, graph->tasks) {
    task->from_graph = true;
    emu_submit(stream, *task, NULL);
  }
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
  EMU_ENTER();
  EMU_REQUIRE(graph, INVALID_VALUE);
  EMU_REQUIRE(!graph->tasks || emu_current(), INVALID_CONTEXT);
  emu_alive.graphs--;
  if (--graph->references > 0)
    return CUDA_SUCCESS;
  if (graph->tasks)
    emu_drain_context(emu_current());
  emu_nodes_free(graph);
  GS_EACH (task, graph->tasks)
    free(task->data);
  arrfree(graph->tasks);
  free(graph);
  return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return cuGraphDestroy((CUgraph)executable);
}
