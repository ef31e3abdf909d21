// Calls that tune a GPU. The emulator checks them and keeps what can be read back.
#include "runtime/emulator/memory.h"
#include "runtime/emulator/stream.h"

static CUfunc_cache cache_preferences[EMU_DEVICES];

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  EMU_ENTER_CONTEXT_OR(OUT_OF_MEMORY);
  EMU_REQUIRE(limit < CU_LIMIT_MAX, UNSUPPORTED_LIMIT);
  context->limits[limit] = value;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit) {
  EMU_ENTER_CONTEXT();
  EMU_REQUIRE(value && limit < CU_LIMIT_MAX, INVALID_VALUE);
  *value = context->limits[limit];
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCacheConfig(CUfunc_cache preference) {
  EMU_ENTER_CONTEXT();
  EMU_REQUIRE(preference <= CU_FUNC_CACHE_PREFER_EQUAL, INVALID_VALUE);
  cache_preferences[context->device] = preference;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCacheConfig(CUfunc_cache *preference) {
  EMU_ENTER_CONTEXT();
  EMU_REQUIRE(preference, INVALID_VALUE);
  *preference = cache_preferences[context->device];
  return CUDA_SUCCESS;
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest) {
  EMU_ENTER_CONTEXT();
  if (least)
    *least = 0;
  if (greatest)
    *greatest = 0;
  return CUDA_SUCCESS;
}

CUresult cuStreamGetPriority(CUstream handle, int *priority) {
  EMU_TRY(priority ? cuStreamGetFlags(handle, &(unsigned){0}) : CUDA_ERROR_INVALID_VALUE);
  *priority = 0;
  return CUDA_SUCCESS;
}

static CUresult check_managed(CUdeviceptr address, size_t size) {
  EMU_ENTER_CONTEXT();
  const emu_region *region = emu_region_at(address);
  EMU_REQUIRE(region && region->kind == EMU_MANAGED && size <= region->end - address,
              INVALID_VALUE);
  return CUDA_SUCCESS;
}

CUresult cuMemAdvise(CUdeviceptr address, size_t size, CUmem_advise advice, CUmemLocation where) {
  (void)advice, (void)where;
  return check_managed(address, size);
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUmemLocation where, unsigned flags,
                            CUstream handle) {
  (void)where, (void)handle;
  return flags == 0 ? check_managed(address, size) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuStreamAttachMemAsync(CUstream handle, CUdeviceptr address, size_t size, unsigned flags) {
  (void)handle, (void)flags;
  return check_managed(address, size);
}

CUresult cuProfilerStart(void) {
  return CUDA_SUCCESS;
}

CUresult cuProfilerStop(void) {
  return CUDA_SUCCESS;
}
