#include "runtime/device/graph.h"

#include "support/array_values.h"

/// A node takes its slice from the current context, both when it is added and when it is set.
static CUresult describe(CUDA_KERNEL_NODE_PARAMS *result, const gs_node *node, void **pointers) {
  gs_kernel_call call = gs_node_call(node, pointers);
  *result = (CUDA_KERNEL_NODE_PARAMS){call.function, call.grid[0],      call.grid[1],
                                      call.grid[2],  call.block[0],     call.block[1],
                                      call.block[2], call.shared_bytes, .kernelParams = pointers};
  GS_TRY(gs_device_use(node->device));
  gs_expect(node->device, call.expected);
  return CUDA_SUCCESS;
}

static CUresult add(gs_graph *graph, const gs_node *node) {
  void *pointers[arrlen(node->parameters) + 1];
  CUgraphNode after[arrlen(node->after) + 1], handle = NULL;
  CUDA_KERNEL_NODE_PARAMS description;
  GS_EACH (earlier, node->after)
    after[earlier - node->after] = graph->handles[*earlier];
  GS_TRY(describe(&description, node, pointers));
  GS_TRY(gs_driver.cuGraphAddKernelNode(&handle, graph->graph, after, arrlenu(node->after),
                                        &description));
  arrput(graph->handles, handle);
  arrput(graph->nodes, (gs_node){0});
  gs_node_copy(&arrlast(graph->nodes), node);
  return CUDA_SUCCESS;
}

CUresult gs_graph_build(gs_graph *graph, const gs_node *nodes, ptrdiff_t count) {
  *graph = (gs_graph){0};
  GS_TRY(gs_device_use(0));
  GS_TRY(gs_driver.cuGraphCreate(&graph->graph, 0));
  for (ptrdiff_t i = 0; i < count; i++)
    GS_TRY(add(graph, &nodes[i]));
  GS_TRY(gs_device_use(0));
  return gs_driver.cuGraphInstantiateWithFlags(&graph->executable, graph->graph, 0);
}

// The driver keeps an executable that is running until it is done.
void gs_graph_free(gs_graph *graph) {
  gs_device_use(0);
  if (graph->executable)
    gs_driver.cuGraphExecDestroy(graph->executable);
  if (graph->graph)
    gs_driver.cuGraphDestroy(graph->graph);
  GS_EACH (node, graph->nodes)
    gs_node_free(node);
  arrfree(graph->nodes);
  arrfree(graph->handles);
}

bool gs_graph_fits(const gs_graph *graph, const gs_node *nodes, ptrdiff_t count) {
  if (arrlen(graph->nodes) != count)
    return false;
  for (const gs_node *held = graph->nodes; held < graph->nodes + count; held++, nodes++)
    if (held->device != nodes->device || held->function != nodes->function ||
        !GS_SAME(held->after, nodes->after))
      return false;
  return true;
}

static bool differ(const gs_node *a, const gs_node *b) {
  return !GS_SAME(a->arguments, b->arguments) || a->shared_bytes != b->shared_bytes ||
         memcmp(a->grid, b->grid, sizeof a->grid) != 0 ||
         memcmp(a->block, b->block, sizeof a->block) != 0 || a->expected;
}

static CUresult set(gs_graph *graph, ptrdiff_t index, const gs_node *node) {
  void *pointers[arrlen(node->parameters) + 1];
  CUDA_KERNEL_NODE_PARAMS description;
  GS_TRY(describe(&description, node, pointers));
  GS_TRY(gs_driver.cuGraphExecKernelNodeSetParams(graph->executable, graph->handles[index],
                                                  &description));
  gs_node_copy(&graph->nodes[index], node);
  return CUDA_SUCCESS;
}

CUresult gs_graph_update(gs_graph *graph, const gs_node *nodes) {
  for (ptrdiff_t i = 0; i < arrlen(graph->nodes); i++)
    if (differ(&graph->nodes[i], &nodes[i]))
      GS_TRY(set(graph, i, &nodes[i]));
  return CUDA_SUCCESS;
}

CUresult gs_graph_launch(const gs_graph *graph, gs_queue queue) {
  GS_TRY(gs_device_use(queue.device));
  return gs_driver.cuGraphLaunch(graph->executable, queue.stream);
}
