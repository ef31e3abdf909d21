#include "runtime/memory/variables.h"

#include <stdlib.h>

static uint64_t version = 1;

void gs_variables_invalidate(void) {
  version++;
}

static gs_use use_of(gs_variable *variable, int device, bool writes) {
  CUdeviceptr address = variable->on[device].address;
  return (gs_use){&variable->on[device].hazards, address, address + variable->field->size, writes};
}

static CUresult locate(gs_variable *variable, gs_code *code, int device) {
  CUdeviceptr *address = &variable->on[device].address;
  return *address ? CUDA_SUCCESS : gs_code_variable(code, device, variable->field, address);
}

CUresult gs_variable_prepare(gs_variable *variable, gs_code *code, gs_stream *stream, int device) {
  gs_lane *lane = NULL;
  GS_TRY(gs_stream_lane(stream, device, &lane));
  if (device == 0 ||
      (variable->on[device].version == version && variable->on[device].lane_id == lane->id))
    return CUDA_SUCCESS;
  GS_TRY(locate(variable, code, 0));
  GS_TRY(locate(variable, code, device));
  GS_TRY(gs_submit_from_primary(stream, device, use_of(variable, device, true),
                                variable->on[0].address));
  variable->on[device].version = version;
  variable->on[device].lane_id = lane->id;
  return CUDA_SUCCESS;
}

void gs_variable_read(gs_variable *variable, gs_lane *lane) {
  gs_use use = use_of(variable, lane->queue.device, false);
  gs_submit_end(lane, &use, lane->queue.device > 0);
}

void gs_variable_free(gs_variable *variable) {
  GS_EACH_DEVICE (device)
    gs_hazards_free(&variable->on[device].hazards);
  free(variable);
}
