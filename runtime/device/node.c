#include "runtime/device/node.h"

#include "support/array_values.h"

static struct {
  CUfunction key;
  gs_field *value;
} *layouts;

static const gs_field *parameters_of(CUfunction function, int device) {
  ptrdiff_t index = hmgeti(layouts, function);
  if (index >= 0)
    return layouts[index].value;
  gs_field *fields = NULL;
  // Any error ends the list. Only the function's own context may cause one, since it refuses the
  // launch too.
  gs_device_use(device);
  for (size_t offset = 0, size = 0;
       gs_driver.cuFuncGetParamInfo(function, arrlenu(fields), &offset, &size) == CUDA_SUCCESS;)
    arrput(fields, ((gs_field){NULL, (int)offset, (int)size}));
  hmput(layouts, function, fields);
  return fields;
}

void gs_nodes_forget_functions(void) {
  for (ptrdiff_t i = 0; i < hmlen(layouts); i++)
    arrfree(layouts[i].value);
  hmfree(layouts);
}

void gs_node_set(gs_node *node, int device, const gs_kernel_call *call) {
  const gs_field *fields = node->parameters = parameters_of(call->function, device);
  node->device = device;
  node->function = call->function;
  node->shared_bytes = call->shared_bytes;
  memcpy(node->grid, call->grid, sizeof node->grid);
  memcpy(node->block, call->block, sizeof node->block);
  // Nodes are compared byte by byte, padding too.
  size_t size = fields ? arrlast(fields).offset + arrlast(fields).size : 0;
  GS_CLEAR(node->arguments);
  memset(arraddnptr(node->arguments, size + 1), 0, size + 1);
  GS_EACH (field, fields)
    memcpy(node->arguments + field->offset, call->parameters[field - fields], field->size);
  if (gs_driver.expect)
    GS_ASSIGN(node->expected, call->expected);
}

void gs_node_copy(gs_node *to, const gs_node *from) {
  GS_ASSIGN(to->arguments, from->arguments);
  GS_ASSIGN(to->expected, from->expected);
  GS_ASSIGN(to->after, from->after);
  gs_node copy = *from;
  copy.arguments = to->arguments;
  copy.expected = to->expected;
  copy.after = to->after;
  *to = copy;
}

void gs_node_free(gs_node *node) {
  arrfree(node->arguments);
  arrfree(node->expected);
  arrfree(node->after);
}

gs_kernel_call gs_node_call(const gs_node *node, void **pointers) {
  GS_EACH (field, node->parameters)
    pointers[field - node->parameters] = node->arguments + field->offset;
  return (gs_kernel_call){.function = node->function,
                          .grid = {node->grid[0], node->grid[1], node->grid[2]},
                          .block = {node->block[0], node->block[1], node->block[2]},
                          .shared_bytes = node->shared_bytes,
                          .parameters = pointers,
                          .expected = arrlen(node->expected) > 0 ? node->expected : NULL};
}
