#include "runtime/api/cudart/thread.h"

#include "runtime/api/contexts.h"
#include "runtime/api/session.h"

static _Thread_local struct {
  int ordinal;
  cudaError_t last_error;
  bool has_called_nvidia;
  CUcontext context; ///< The one that this file made current.
  uint64_t generation;
} thread;

static CUcontext primaries[GS_MAX_DEVICES];

uint64_t gs_context_generation(void) {
  return __atomic_load_n(&gs_contexts_destroyed, __ATOMIC_RELAXED);
}

static CUresult retain(int ordinal, CUcontext *context) {
  CUdevice gpu = 0;
  GS_TRY(gs_api_device(&gpu, ordinal));
  // Retaining again gives the handle that is current after a reset; one reference is enough.
  GS_TRY(gs_api_context_retain(context, gpu));
  if (primaries[ordinal])
    GS_TRY(gs_api_context_release(gpu));
  primaries[ordinal] = *context;
  return CUDA_SUCCESS;
}

CUresult gs_primary_context(int ordinal, CUcontext *context) {
  GS_TRY(cuInit(0));
  return GS_LOCKED(INIT, retain(ordinal, context));
}

CUresult gs_thread_set_device(int ordinal) {
  GS_TRY(gs_primary_context(ordinal, &thread.context));
  thread.ordinal = ordinal;
  thread.generation = gs_context_generation();
  return cuCtxSetCurrent(thread.context);
}

CUresult gs_thread_bind(void) {
  CUcontext current = NULL;
  CUresult result = cuCtxGetCurrent(&current);
  if (result == CUDA_ERROR_DEINITIALIZED)
    return result;
  bool is_stale = current == thread.context && thread.generation != gs_context_generation();
  return current && !is_stale ? CUDA_SUCCESS : gs_thread_set_device(thread.ordinal);
}

CUresult gs_thread_get_device(int *ordinal) {
  if (!ordinal)
    return CUDA_ERROR_INVALID_VALUE;
  *ordinal = thread.ordinal;
  return CUDA_SUCCESS;
}

CUdevice gs_thread_gpu(void) {
  return gs_devices.at[thread.ordinal].gpu;
}

CUresult gs_thread_reset_device(void) {
  GS_TRY(cuDevicePrimaryCtxReset(gs_thread_gpu()));
  thread.last_error = cudaSuccess;
  return cuCtxSetCurrent(NULL);
}

// The two APIs give the same number to the same error.
cudaError_t gs_thread_result(CUresult result) {
  if (result != CUDA_SUCCESS && result != CUDA_ERROR_NOT_READY)
    thread.last_error = (cudaError_t)result;
  return (cudaError_t)result;
}

void gs_thread_note_nvidia_call(void) {
  thread.has_called_nvidia = true;
}

cudaError_t gs_thread_last_error(bool clears) {
  // Calls that went on to NVIDIA's runtime left their errors there.
  cudaError_t (*theirs)(void) =
      thread.has_called_nvidia ? gs_cudart_find("cudaGetLastError") : NULL;
  thread.has_called_nvidia = false;
  if (theirs)
    gs_thread_result((CUresult)theirs());
  cudaError_t error = thread.last_error;
  if (clears)
    thread.last_error = cudaSuccess;
  return error;
}
