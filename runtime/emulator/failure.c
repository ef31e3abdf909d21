#include "runtime/emulator/failure.h"

#include <inttypes.h>

uint64_t emu_calls;

CUresult emu_count_call(const char *name, CUresult refusal) {
  static bool has_failed;
  if (++emu_calls < emu_options.failing_call || !emu_options.failing_call || has_failed)
    return CUDA_SUCCESS;
  emu_context *context = emu_current();
  // With no context to ruin, it is the next call's turn.
  has_failed = refusal != CUDA_SUCCESS || emu_context_state(context) == CUDA_SUCCESS;
  if (refusal != CUDA_SUCCESS) {
    gs_warn("fail: call %" PRIu64 " (%s) is refused with error %d", emu_calls, name, refusal);
  } else if (has_failed) {
    gs_warn("fail: call %" PRIu64 " (%s) finds device %d ruined", emu_calls, name, context->device);
    context->fault = CUDA_ERROR_ECC_UNCORRECTABLE;
  }
  return refusal;
}
