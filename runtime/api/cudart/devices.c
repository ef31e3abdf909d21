#include "runtime/api/cudart/devices.h"

#include "runtime/api/cudart/thread.h"

static int attribute_of(CUdevice gpu, CUdevice_attribute attribute) {
  int value = 0;
  // An older driver does not know the newest attributes.
  return cuDeviceGetAttribute(&value, attribute, gpu) == CUDA_SUCCESS ? value : 0;
}

static void read_numbers(struct cudaDeviceProp *properties, CUdevice gpu) {
#define GS_PROPERTY(field, attribute)                                                              \
  properties->field = attribute_of(gpu, CU_DEVICE_ATTRIBUTE_##attribute);
#include "runtime/api/cudart/properties.def"
}

CUresult gs_cudart_properties(struct cudaDeviceProp *properties, int ordinal) {
  CUdevice gpu = 0;
  GS_TRY(properties ? cuDeviceGet(&gpu, ordinal) : CUDA_ERROR_INVALID_VALUE);
  *properties = (struct cudaDeviceProp){0};
  read_numbers(properties, gpu);
  GS_TRY(cuDeviceGetName(properties->name, sizeof properties->name, gpu));
  GS_TRY(cuDeviceGetUuid(&properties->uuid, gpu));
  return cuDeviceTotalMem(&properties->totalGlobalMem, gpu);
}

CUresult gs_cudart_attribute(int *value, enum cudaDeviceAttr attribute, int ordinal) {
  CUdevice gpu = 0;
  GS_TRY(cuDeviceGet(&gpu, ordinal));
  return cuDeviceGetAttribute(value, (CUdevice_attribute)attribute, gpu);
}

CUresult gs_cudart_can_access_peer(int *can, int ordinal, int peer) {
  CUdevice gpu = 0, other = 0;
  GS_TRY(cuDeviceGet(&gpu, ordinal));
  GS_TRY(cuDeviceGet(&other, peer));
  return cuDeviceCanAccessPeer(can, gpu, other);
}

CUresult gs_cudart_device_flags(unsigned *flags) {
  GS_TRY(cuDevicePrimaryCtxGetState(gs_thread_gpu(), flags, &(int){0}));
  *flags |= cudaDeviceMapHost;
  return CUDA_SUCCESS;
}

CUresult gs_cudart_answer(int *result, int value) {
  if (!result)
    return CUDA_ERROR_INVALID_VALUE;
  *result = value;
  return CUDA_SUCCESS;
}

const char *gs_cudart_error_name(cudaError_t error) {
#define GS_RUNTIME_ERROR(name)                                                                     \
  case name:                                                                                       \
    return #name;
  switch (error) {
#include "runtime_errors.def"
  }
  return "unrecognized error code";
}

// The sentences are NVIDIA's, so they come from its library where that is installed.
const char *gs_cudart_error_text(cudaError_t error) {
  if (error == cudaSuccess)
    return "no error";
  const char *(*theirs)(cudaError_t) = gs_cudart_find("cudaGetErrorString");
  return theirs ? theirs(error) : gs_cudart_error_name(error);
}

// Programs read the count even when the call fails.
CUresult gs_cudart_device_count(int *count) {
  GS_TRY(gs_cudart_answer(count, 0));
  GS_TRY(cuInit(0));
  return cuDeviceGetCount(count);
}
