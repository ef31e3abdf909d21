#include "runtime/api/allocation.h"

#include "runtime/api/session.h"
#include "runtime/api/streams.h"
#include "runtime/memory/buffers.h"
#include "runtime/report.h"
#include "support/array.h"

enum { PITCH_ALIGNMENT = 512 };

CUresult gs_api_alloc(CUdeviceptr *address, size_t size) {
  if (!address || size == 0)
    return CUDA_ERROR_INVALID_VALUE;
  if (!gs_session.direct)
    return gs_buffer_new(size, address);
  GS_TRY(gs_driver.cuMemAlloc(address, size));
  gs_report_memory(0, (int64_t)size);
  return CUDA_SUCCESS;
}

CUresult gs_api_alloc_pitched(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                              unsigned element_size) {
  if (!pitch || width > SIZE_MAX / 2 ||
      (element_size != 4 && element_size != 8 && element_size != 16))
    return CUDA_ERROR_INVALID_VALUE;
  size_t size = 0;
  *pitch = GS_ROUND_UP(width, PITCH_ALIGNMENT);
  return __builtin_mul_overflow(*pitch, height, &size) ? CUDA_ERROR_OUT_OF_MEMORY
                                                       : gs_api_alloc(address, size);
}

static CUresult free_outside_window(CUdeviceptr address) {
  size_t size = 0;
  gs_driver.cuMemGetAddressRange(NULL, &size, address);
  GS_TRY(gs_driver.cuMemFree(address));
  // Managed memory, for one, was never counted.
  if (gs_session.direct)
    gs_report_memory(0, -(int64_t)GS_MIN(size, gs_report.devices[0].bytes));
  return CUDA_SUCCESS;
}

CUresult gs_api_free(CUdeviceptr address) {
  if (!gs_in_window(address))
    return free_outside_window(address);
  GS_TRY(gs_api_synchronize(NULL));
  gs_buffer *buffer = gs_buffer_at(address);
  if (!buffer || buffer->span.begin != address)
    return CUDA_ERROR_INVALID_VALUE;
  gs_buffer_free(buffer);
  return CUDA_SUCCESS;
}

CUresult gs_api_address_range(CUdeviceptr *base, size_t *size, CUdeviceptr address) {
  if (!gs_in_window(address))
    return gs_driver.cuMemGetAddressRange(base, size, address);
  const gs_buffer *buffer = gs_buffer_at(address);
  if (!buffer || address == buffer->span.end)
    return CUDA_ERROR_NOT_FOUND;
  if (base)
    *base = buffer->span.begin;
  if (size)
    *size = buffer->span.end - buffer->span.begin;
  return CUDA_SUCCESS;
}

CUresult gs_api_memory_info(size_t *free_bytes, size_t *total) {
  GS_TRY(gs_driver.cuMemGetInfo(free_bytes, total));
  // The driver does not know of buffers that have no backing yet.
  if (free_bytes && !gs_session.direct)
    *free_bytes = GS_MIN(*free_bytes, gs_buffers_free_bytes());
  return CUDA_SUCCESS;
}

CUresult gs_api_release_host(CUresult (*release)(void *), void *memory) {
  if (!gs_session.direct)
    GS_TRY(gs_api_synchronize(NULL));
  return release(memory);
}
