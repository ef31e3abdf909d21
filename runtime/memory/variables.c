#include "runtime/memory/variables.h"

#include "support/array.h"

#include <stdlib.h>

static uint64_t version = 1;
/// The latest write of each lane, until it is known to be over.
static gs_fence **writes_in_flight;

static void forget_write(ptrdiff_t index) {
  gs_fence_assign(&writes_in_flight[index], NULL);
  arrdelswap(writes_in_flight, index);
}

void gs_variables_note_write(gs_variable *variable, gs_lane *lane) {
  ++*(variable ? &variable->writes : &version);
  if (!lane || !lane->end)
    return;
  for (ptrdiff_t i = arrlen(writes_in_flight) - 1; i >= 0; i--)
    if (writes_in_flight[i]->lane_id == lane->id || gs_fence_is_done(writes_in_flight[i])) {
      version += writes_in_flight[i]->lane_id != lane->id;
      forget_write(i);
    }
  arrput(writes_in_flight, NULL);
  gs_fence_assign(&arrlast(writes_in_flight), lane->end);
}

void gs_variables_review(const gs_stream *stream) {
  for (ptrdiff_t i = arrlen(writes_in_flight) - 1; i >= 0; i--) {
    gs_fence *write = writes_in_flight[i];
    if (write->lane_id == stream->lanes[0]->id)
      continue;
    version++;
    if (gs_fence_close(write) == CUDA_SUCCESS && gs_fence_is_done(write))
      forget_write(i);
  }
}

uint64_t gs_variable_version(const gs_variable *variable) {
  return version + variable->writes;
}

void gs_variables_close(void) {
  while (arrlen(writes_in_flight) > 0)
    forget_write(0);
  arrfree(writes_in_flight);
}

static gs_use use_of(gs_variable *variable, int device, bool writes) {
  CUdeviceptr address = variable->on[device].address;
  return (gs_use){.hazards = &variable->on[device].hazards,
                  .begin = address,
                  .end = address + variable->field->size,
                  .writes = writes};
}

static CUresult locate(gs_variable *variable, gs_code *code, int device) {
  CUdeviceptr *address = &variable->on[device].address;
  return *address ? CUDA_SUCCESS : gs_code_variable(code, device, variable->field, address);
}

CUresult gs_variable_prepare(gs_variable *variable, gs_code *code, gs_stream *stream, int device) {
  gs_lane *lane = NULL;
  GS_TRY(gs_stream_lane(stream, device, &lane));
  if (device == 0 || (variable->on[device].version == gs_variable_version(variable) &&
                      variable->on[device].lane_id == lane->id))
    return CUDA_SUCCESS;
  GS_TRY(locate(variable, code, 0));
  GS_TRY(locate(variable, code, device));
  GS_TRY(gs_submit_from_primary(stream, device, use_of(variable, device, true),
                                variable->on[0].address));
  variable->on[device].version = gs_variable_version(variable);
  variable->on[device].lane_id = lane->id;
  return CUDA_SUCCESS;
}

static gs_use written_part(gs_variable *variable, int device, const gs_module_variable *use) {
  gs_use part = use_of(variable, device, true);
  part.end = part.begin + use->end;
  part.begin += use->begin;
  return part;
}

static CUresult add_source(gs_variable *variable, gs_code *code, gs_stream *stream, int device,
                           const gs_module_variable *use, gs_merge *merge) {
  GS_TRY(locate(variable, code, device));
  gs_use copy = written_part(variable, device, use);
  variable->on[device].version = 0;
  // From the snapshot, since a kernel of another stream may be storing to the variable itself.
  if (merge->combiner.with == GS_STORE)
    GS_TRY(gs_submit_transfer(stream, device, copy, 0, gs_use_reading(merge->snapshot)));
  return gs_merge_add_source(merge, device, copy);
}

CUresult gs_variable_begin_merge(gs_variable *variable, gs_code *code, gs_stream *stream, int count,
                                 const gs_module_variable *use, gs_merge *merge) {
  GS_TRY(locate(variable, code, 0));
  GS_TRY(gs_merge_begin(merge, stream, 0, written_part(variable, 0, use), use->combiner));
  for (int part = gs_is_in_crew(0); part < count; part++)
    GS_TRY(add_source(variable, code, stream, gs_crew.at[part], use, merge));
  return CUDA_SUCCESS;
}

void gs_variable_add_use(gs_use **uses, gs_variable *variable, int device, bool writes) {
  if (device > 0)
    arrput(*uses, use_of(variable, device, writes));
}

void gs_variable_free(gs_variable *variable) {
  GS_EACH_DEVICE (device)
    gs_hazards_free(&variable->on[device].hazards);
  free(variable);
}
