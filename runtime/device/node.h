// A kernel launch that owns a copy of its arguments, so that it can be queued later and again.
#pragma once

#include "runtime/device/queue.h"

/// Its arrays are stb_ds arrays, whose storage serves again when the node is set anew.
typedef struct gs_node {
  int device;
  CUfunction function;
  uint32_t grid[3], block[3];
  unsigned shared_bytes;
  const gs_field *parameters;
  char *arguments; ///< Packed.
  gs_box *expected;
  int *after; ///< The earlier nodes of its graph that it waits for.
} gs_node;

/// Leaves `after` alone. The call has `parameters` and no attributes.
void gs_node_set(gs_node *node, int device, const gs_kernel_call *call);
void gs_node_copy(gs_node *to, const gs_node *from);
void gs_node_free(gs_node *node);

/// `pointers` has room for one more than the node's parameters.
gs_kernel_call gs_node_call(const gs_node *node, void **pointers);

/// Call when functions are unloaded, and no node of theirs is left.
void gs_nodes_forget_functions(void);
