#include "runtime/device/host_memory.h"

#include "runtime/device/devices.h"

CUresult gs_pinned_alloc(void **memory, size_t size) {
  GS_TRY(gs_device_use(0));
  return gs_driver.cuMemHostAlloc(memory, size,
                                  CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
}

void gs_pinned_free(void *memory) {
  if (memory && gs_device_use(0) == CUDA_SUCCESS)
    gs_driver.cuMemFreeHost(memory);
}

bool gs_is_host_memory(CUdeviceptr address) {
  CUmemorytype type = CU_MEMORYTYPE_HOST;
  gs_device_use(0);
  // The driver does not know pageable memory, and says so with an error.
  return gs_driver.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) !=
             CUDA_SUCCESS ||
         type == CU_MEMORYTYPE_HOST;
}
