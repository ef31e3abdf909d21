#include "runtime/emulator/memory.h"

#include "runtime/emulator/census.h"
#include "runtime/emulator/graph.h"
#include "support/array.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static emu_region *regions; ///< Sorted.

static ptrdiff_t first_after(CUdeviceptr address) {
  return GS_FIRST_WHERE(regions, region, region->end > address);
}

emu_region *emu_region_at(CUdeviceptr address) {
  ptrdiff_t index = first_after(address);
  return index < arrlen(regions) && regions[index].begin <= address ? &regions[index] : NULL;
}

bool emu_region_is_vacant(CUdeviceptr begin, CUdeviceptr end) {
  ptrdiff_t index = first_after(begin);
  return index == arrlen(regions) || regions[index].begin >= end;
}

static void count(emu_kind kind, int change) {
  if (kind == EMU_MAPPING)
    emu_alive.mappings += change;
  else if (kind != EMU_VARIABLE)
    emu_alive.allocations += change;
}

void emu_region_add(emu_region region) {
  count(region.kind, 1);
  ptrdiff_t index = first_after(region.begin);
  arrins(regions, index, region);
}

void emu_region_remove(CUdeviceptr begin) {
  ptrdiff_t index = first_after(begin);
  count(regions[index].kind, -1);
  arrdel(regions, index);
}

bool emu_may_access(const emu_region *region, int device) {
  if (region->kind == EMU_MAPPING)
    return region->rights >> device & 1;
  return !emu_is_on_device(region) || region->device == device ||
         (emu_contexts[device].enabled_peers >> region->device & 1);
}

bool emu_is_remote(const emu_region *region, int device) {
  return emu_is_on_device(region) && region->device != device;
}

bool emu_may_transfer(CUdeviceptr address, size_t size, int device) {
  for (const emu_region *region = NULL; (region = emu_region_at(address));) {
    // The driver stages copies of ordinary allocations itself, but not of mappings.
    if (region->kind != EMU_MAPPING)
      return size <= region->end - address;
    if (!emu_may_access(region, device))
      return false;
    if (size <= region->end - address)
      return true;
    size -= region->end - address;
    address = region->end;
  }
  return false;
}

bool emu_commit(CUdeviceptr address, size_t size) {
  if (mprotect(emu_host_address(address), size, PROT_READ | PROT_WRITE) != 0)
    return false;
  if (emu_options.execute)
    memset(emu_host_address(address), EMU_POISON, size);
  return true;
}

CUresult emu_charge(int device, size_t size) {
  EMU_REQUIRE(size <= emu_options.memory - emu_contexts[device].used_bytes, OUT_OF_MEMORY);
  emu_contexts[device].used_bytes += size;
  return CUDA_SUCCESS;
}

static CUresult allocate(CUdeviceptr *address, size_t size, emu_kind kind) {
  EMU_ENTER_CONTEXT_OR(OUT_OF_MEMORY);
  EMU_REQUIRE(address && size > 0, INVALID_VALUE);
  size_t charged = kind == EMU_ALLOCATION ? size : 0;
  EMU_TRY(emu_charge(context->device, charged));
  void *memory = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED || !emu_commit((CUdeviceptr)memory, size)) {
    context->used_bytes -= charged;
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  *address = (CUdeviceptr)memory | (kind == EMU_ALLOCATION ? EMU_TAG : 0);
  emu_region_add((emu_region){*address, *address + size, kind, context->device, 0});
  return CUDA_SUCCESS;
}

static void discard(emu_region region) {
  if (region.kind == EMU_ALLOCATION)
    emu_contexts[region.device].used_bytes -= region.end - region.begin;
  if (region.kind == EMU_HEAP)
    free(emu_host_address(region.begin));
  else if (region.kind != EMU_REGISTERED)
    munmap(emu_host_address(region.begin), region.end - region.begin);
  emu_region_remove(region.begin);
}

/// `kinds` has a bit for each kind that the call may free.
static CUresult release(CUdeviceptr address, unsigned kinds) {
  EMU_ENTER_CONTEXT();
  if (!address)
    return CUDA_SUCCESS;
  emu_drain_context(context);
  const emu_region *region = emu_region_at(address);
  EMU_REQUIRE(region && region->begin == address && (kinds >> region->kind & 1), INVALID_VALUE);
  discard(*region);
  return CUDA_SUCCESS;
}

void emu_memory_reset(const emu_context *context) {
  for (ptrdiff_t i = arrlen(regions) - 1; i >= 0; i--)
    if (regions[i].device == context->device && regions[i].kind != EMU_MAPPING)
      discard(regions[i]);
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
  return allocate(address, size, EMU_ALLOCATION);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
  EMU_REQUIRE(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST, INVALID_VALUE);
  return allocate(address, size, EMU_MANAGED);
}

CUresult cuMemFree(CUdeviceptr address) {
  return release(address, 1 << EMU_ALLOCATION | 1 << EMU_MANAGED);
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream handle) {
  EMU_TRY(emu_require_no_capture(handle));
  return cuMemAlloc(address, size);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
  EMU_TRY(emu_require_no_capture(handle));
  return cuMemFree(address);
}

CUresult cuMemHostAlloc(void **memory, size_t size, unsigned flags) {
  CUdeviceptr address = 0;
  EMU_REQUIRE(memory && flags < 2 * CU_MEMHOSTALLOC_WRITECOMBINED, INVALID_VALUE);
  EMU_TRY(allocate(&address, size, EMU_PINNED));
  *memory = (void *)address;
  return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *memory) {
  return release((CUdeviceptr)memory, 1 << EMU_PINNED);
}

CUresult cuMemHostRegister(void *memory, size_t size, unsigned flags) {
  EMU_ENTER_CONTEXT_OR(OUT_OF_MEMORY);
  CUdeviceptr begin = (CUdeviceptr)memory;
  EMU_REQUIRE(memory && size > 0 && flags < 2 * CU_MEMHOSTREGISTER_READ_ONLY, INVALID_VALUE);
  EMU_REQUIRE(emu_region_is_vacant(begin, begin + size), HOST_MEMORY_ALREADY_REGISTERED);
  emu_region_add((emu_region){begin, begin + size, EMU_REGISTERED, context->device, 0});
  return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *memory) {
  return release((CUdeviceptr)memory, 1 << EMU_REGISTERED);
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *memory, unsigned flags) {
  EMU_ENTER_CONTEXT();
  const emu_region *region = emu_region_at((CUdeviceptr)memory);
  EMU_REQUIRE(address && flags == 0 && region && !emu_is_on_device(region), INVALID_VALUE);
  *address = (CUdeviceptr)memory;
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *free_bytes, size_t *total) {
  EMU_ENTER_CONTEXT();
  if (free_bytes)
    *free_bytes = emu_options.memory - context->used_bytes;
  if (total)
    *total = emu_options.memory;
  return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange(CUdeviceptr *base, size_t *size, CUdeviceptr address) {
  EMU_ENTER_CONTEXT();
  const emu_region *region = emu_region_at(address);
  EMU_REQUIRE(region, NOT_FOUND);
  if (base)
    *base = region->begin;
  if (size)
    *size = region->end - region->begin;
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *answer, CUpointer_attribute attribute, CUdeviceptr address) {
  EMU_ENTER();
  EMU_TRY(emu_current_fault());
  const emu_region *region = emu_region_at(address);
  EMU_REQUIRE(answer && region, INVALID_VALUE);
  if (attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
    *(unsigned *)answer = region->kind <= EMU_MANAGED ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
  else if (attribute == CU_POINTER_ATTRIBUTE_IS_MANAGED)
    *(unsigned *)answer = region->kind == EMU_MANAGED;
  else if (attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
    *(int *)answer = region->device;
  else if (attribute == CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
    *(CUdeviceptr *)answer = address;
  else
    return CUDA_ERROR_NOT_SUPPORTED;
  return CUDA_SUCCESS;
}
