// Reservations, physical handles and mappings, under the rules of cuda.h.
#include "runtime/emulator/census.h"
#include "runtime/emulator/memory.h"
#include "support/array.h"

#include <sys/mman.h>

typedef struct reservation {
  CUdeviceptr begin;
  size_t size;
  void *host; ///< Of the unaligned mmap.
} reservation;

typedef struct physical {
  CUmemGenericAllocationHandle key;
  int device;
  size_t size;
  bool mapped; ///< Then the mapping has taken over its bytes. One mapping a handle is supported.
} physical;

static reservation *reservations;
static physical *handles;

static bool is_granular(uint64_t value) {
  return value % emu_options.granule == 0;
}

static int device_of(CUmemLocation location) {
  return location.type == CU_MEM_LOCATION_TYPE_HOST ? EMU_HOST : location.id;
}

static CUresult check_location(CUmemLocation location) {
  if (location.type == CU_MEM_LOCATION_TYPE_HOST)
    return CUDA_SUCCESS;
  EMU_REQUIRE(location.type == CU_MEM_LOCATION_TYPE_DEVICE, INVALID_VALUE);
  return emu_is_device(location.id) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

static CUresult check_properties(const CUmemAllocationProp *properties) {
  EMU_REQUIRE(properties && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED, INVALID_VALUE);
  return check_location(properties->location);
}

static void refund(int device, size_t size) {
  if (device != EMU_HOST)
    emu_contexts[device].used_bytes -= size;
}

CUresult cuMemGetAllocationGranularity(size_t *granule, const CUmemAllocationProp *properties,
                                       CUmemAllocationGranularity_flags option) {
  EMU_ENTER();
  EMU_TRY(check_properties(properties));
  EMU_REQUIRE(granule && option <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED, INVALID_VALUE);
  *granule = emu_options.granule;
  return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags) {
  EMU_ENTER_OR(OUT_OF_MEMORY);
  EMU_REQUIRE(address && size > 0 && is_granular(size) && is_granular(hint) && flags == 0 &&
                  (alignment & (alignment - 1)) == 0 && alignment <= emu_options.granule,
              INVALID_VALUE);
  void *host = mmap(NULL, size + emu_options.granule, PROT_NONE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  EMU_REQUIRE(host != MAP_FAILED, OUT_OF_MEMORY);
  *address = GS_ROUND_UP((CUdeviceptr)host, emu_options.granule) | EMU_TAG;
  emu_alive.reservations++;
  arrput(reservations, ((reservation){*address, size, host}));
  return CUDA_SUCCESS;
}

static reservation *reservation_round(CUdeviceptr address, size_t size) {
  GS_EACH (candidate, reservations)
    if (address - candidate->begin < candidate->size &&
        size <= candidate->begin + candidate->size - address)
      return candidate;
  return NULL;
}

uint64_t emu_offset_in_reservation(CUdeviceptr address) {
  return address - reservation_round(address, 1)->begin;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
  EMU_ENTER();
  reservation *found = reservation_round(address, size);
  EMU_REQUIRE(found && found->size == size && emu_region_is_vacant(address, address + size),
              INVALID_VALUE);
  munmap(found->host, size + emu_options.granule);
  emu_alive.reservations--;
  arrdelswap(reservations, found - reservations);
  return CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                     const CUmemAllocationProp *properties, unsigned long long flags) {
  static CUmemGenericAllocationHandle last;
  EMU_ENTER_OR(OUT_OF_MEMORY);
  EMU_TRY(emu_current_fault());
  EMU_TRY(check_properties(properties));
  EMU_REQUIRE(handle && size > 0 && is_granular(size) && flags == 0, INVALID_VALUE);
  int device = device_of(properties->location);
  EMU_TRY(device == EMU_HOST ? CUDA_SUCCESS : emu_charge(device, size));
  physical memory = { *handle = ++last, device, size, false};
  emu_alive.handles++;
  hmputs(handles, memory);
  return CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  EMU_ENTER();
  const physical *memory = hmgetp_null(handles, handle);
  EMU_REQUIRE(memory, INVALID_VALUE);
  if (!memory->mapped)
    refund(memory->device, memory->size);
  emu_alive.handles--;
  (void)hmdel(handles, handle);
  return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags) {
  EMU_ENTER_OR(OUT_OF_MEMORY);
  physical *memory = hmgetp_null(handles, handle);
  EMU_REQUIRE(memory && is_granular(address) && offset == 0 && flags == 0 &&
                  reservation_round(address, size) && emu_region_is_vacant(address, address + size),
              INVALID_VALUE);
  EMU_REQUIRE(!memory->mapped && size == memory->size, NOT_SUPPORTED);
  EMU_REQUIRE(emu_commit(address, size), OUT_OF_MEMORY);
  memory->mapped = true;
  emu_region_add((emu_region){address, address + size, EMU_MAPPING, memory->device, 0});
  return CUDA_SUCCESS;
}

static bool is_whole_mappings(CUdeviceptr address, size_t size) {
  CUdeviceptr at = address;
  for (const emu_region *region = NULL; at < address + size; at = region->end)
    if (!(region = emu_region_at(at)) || region->kind != EMU_MAPPING || region->begin != at)
      return false;
  return size > 0 && at == address + size;
}

// It does not wait: queued work that still uses the memory will fault.
CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
  EMU_ENTER();
  EMU_REQUIRE(is_whole_mappings(address, size), INVALID_VALUE);
  for (CUdeviceptr at = address; at < address + size;) {
    emu_region region = *emu_region_at(at);
    refund(region.device, region.end - region.begin);
    emu_region_remove(at);
    at = region.end;
  }
  madvise(emu_host_address(address), size, MADV_DONTNEED);
  mprotect(emu_host_address(address), size, PROT_NONE);
  return CUDA_SUCCESS;
}

static CUresult set_access(emu_region *region, const CUmemAccessDesc *access) {
  int device = device_of(access->location);
  EMU_TRY(check_location(access->location));
  // On a GPU, that makes memsets of the memory fail and some copies crash.
  EMU_REQUIRE(device != EMU_HOST, NOT_SUPPORTED);
  EMU_REQUIRE(access->flags != CU_MEM_ACCESS_FLAGS_PROT_READ, NOT_SUPPORTED);
  region->rights &= ~((uint64_t)1 << device);
  if (access->flags == CU_MEM_ACCESS_FLAGS_PROT_NONE)
    return CUDA_SUCCESS;
  if (device != region->device && region->device != EMU_HOST)
    EMU_TRY(emu_connect(device, region->device));
  region->rights |= (uint64_t)1 << device;
  return CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *accesses,
                        size_t count) {
  EMU_ENTER_OR(OUT_OF_MEMORY);
  EMU_TRY(emu_current_fault());
  EMU_REQUIRE(accesses && count > 0 && is_whole_mappings(address, size), INVALID_VALUE);
  for (CUdeviceptr at = address; at < address + size; at = emu_region_at(at)->end)
    for (size_t i = 0; i < count; i++)
      EMU_TRY(set_access(emu_region_at(at), &accesses[i]));
  return CUDA_SUCCESS;
}
