// A CUDA graph of kernels on several devices.
#pragma once

#include "runtime/device/node.h"

typedef struct gs_graph {
  CUgraph graph;
  CUgraphExec executable;
  CUgraphNode *handles;
  gs_node *nodes; ///< As the executable has them.
} gs_graph;

/// The caller frees `graph` either way.
CUresult gs_graph_build(gs_graph *graph, const gs_node *nodes, ptrdiff_t count);
void gs_graph_free(gs_graph *graph);

/// Whether the nodes differ from the graph's only in their shapes and arguments.
bool gs_graph_fits(const gs_graph *graph, const gs_node *nodes, ptrdiff_t count);
/// Gives it nodes that fit. Launches that are already queued keep what they had.
CUresult gs_graph_update(gs_graph *graph, const gs_node *nodes);

CUresult gs_graph_launch(const gs_graph *graph, gs_queue queue);
