#include "runtime/emulator/nodes.h"

#include "runtime/emulator/census.h"
#include "runtime/emulator/launch.h"
#include "runtime/emulator/stream.h"
#include "support/array_values.h"

#include <stdlib.h>

typedef struct CUgraphNode_st {
  ptrdiff_t index;
  emu_launch *launch;
  ptrdiff_t *after;
} node;

static emu_context *context_of(const node *which) {
  return which->launch->function->module->context;
}

static bool has_node(const emu_graph *graph, const node *which) {
  return which && which->index < arrlen(graph->nodes) && graph->nodes[which->index] == which;
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) {
  EMU_ENTER_OR(OUT_OF_MEMORY);
  EMU_REQUIRE(graph && flags == 0, INVALID_VALUE);
  *graph = GS_NEW(emu_graph, 1);
  (*graph)->references = 1;
  emu_alive.graphs++;
  return CUDA_SUCCESS;
}

CUresult cuGraphAddKernelNode(CUgraphNode *added, CUgraph graph, const CUgraphNode *after,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS *given) {
  EMU_TAKE_FOOTPRINT();
  EMU_ENTER_CONTEXT_OR(OUT_OF_MEMORY);
  EMU_REQUIRE(added && graph && given && (after || count == 0), INVALID_VALUE);
  EMU_REQUIRE(!graph->tasks, NOT_SUPPORTED);
  for (size_t i = 0; i < count; i++) {
    EMU_REQUIRE(has_node(graph, after[i]), INVALID_VALUE);
    for (size_t earlier = 0; earlier < i; earlier++)
      EMU_REQUIRE(after[earlier] != after[i], INVALID_VALUE);
  }
  node fresh = {.index = arrlen(graph->nodes)};
  EMU_TRY(emu_launch_new(&fresh.launch, given));
  for (size_t i = 0; i < count; i++)
    arrput(fresh.after, after[i]->index);
  *added = GS_NEW(node, 1);
  **added = fresh;
  arrput(graph->nodes, *added);
  return CUDA_SUCCESS;
}

emu_graph *emu_nodes_instantiate(const emu_graph *graph) {
  emu_graph *executable = GS_NEW(emu_graph, 1);
  executable->references = 1;
  GS_EACH (original, graph->nodes) {
    node *copy = GS_NEW(node, 1);
    *copy = (node){(*original)->index, emu_launch_copy((*original)->launch), NULL};
    GS_ASSIGN(copy->after, (*original)->after);
    arrput(executable->nodes, copy);
  }
  return executable;
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode original,
                                        const CUDA_KERNEL_NODE_PARAMS *given) {
  EMU_TAKE_FOOTPRINT();
  EMU_ENTER_CONTEXT_OR(OUT_OF_MEMORY);
  node **nodes = executable ? ((emu_graph *)executable)->nodes : NULL;
  EMU_REQUIRE(nodes && original && given && original->index < arrlen(nodes), INVALID_VALUE);
  node *own = nodes[original->index];
  emu_launch *launch = NULL;
  EMU_REQUIRE(context_of(own) == context, INVALID_VALUE);
  EMU_TRY(emu_launch_new(&launch, given));
  free(own->launch);
  own->launch = launch;
  return CUDA_SUCCESS;
}

/// The stream of a node's predecessor on its device, if that is the stream's last. Else a new one,
/// so that nothing but the graph's own edges orders its nodes.
static emu_stream *stream_for(const node *next, emu_task *const *tasks, emu_stream ***streams) {
  GS_EACH (earlier, next->after) {
    emu_stream *stream = tasks[*earlier]->stream;
    if (stream->context == context_of(next) && stream->last == tasks[*earlier])
      return stream;
  }
  arrput(*streams, emu_stream_new(context_of(next), CU_STREAM_NON_BLOCKING));
  return arrlast(*streams);
}

void emu_nodes_launch(emu_graph *executable, emu_stream *stream) {
  emu_task *start = NULL, **tasks = GS_NEW(emu_task *, arrlenu(executable->nodes));
  emu_stream **streams = NULL;
  emu_task_assign(&start, emu_submit(stream, (emu_task){0}, executable->last_run));
  GS_EACH (next, executable->nodes) {
    emu_stream *own = stream_for(*next, tasks, &streams);
    GS_EACH (earlier, (*next)->after)
      if (tasks[*earlier]->stream != own)
        emu_submit(own, (emu_task){0}, tasks[*earlier]);
    emu_task_assign(&tasks[(*next)->index],
                    emu_submit(own, emu_launch_task((*next)->launch), start));
  }
  GS_EACH (own, streams) {
    emu_submit(stream, (emu_task){0}, (*own)->last);
    (*own)->destroyed = true;
  }
  emu_task_assign(&executable->last_run, stream->last);
  GS_EACH (each, executable->nodes)
    emu_task_assign(&tasks[(*each)->index], NULL);
  emu_task_assign(&start, NULL);
  free(tasks);
  arrfree(streams);
  emu_streams_sweep();
}

void emu_nodes_free(emu_graph *graph) {
  GS_EACH (each, graph->nodes) {
    free((*each)->launch);
    arrfree((*each)->after);
    free(*each);
  }
  arrfree(graph->nodes);
  emu_task_assign(&graph->last_run, NULL);
}
