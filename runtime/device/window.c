#include "runtime/device/window.h"

#include "runtime/report.h"
#include "support/array.h"

// Room for the gaps between buffers and for fragmentation. Addresses cost nothing.
enum { WINDOW_PER_MEMORY = 16, SMALLEST_WINDOW = 1 << 30 };

typedef struct mapping {
  CUdeviceptr begin, end;
} mapping;

static mapping *mappings[GS_MAX_DEVICES]; ///< Sorted.
static uint64_t readers[GS_MAX_DEVICES];

static CUmemLocation location_of(int device) {
  return (CUmemLocation){.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = gs_devices.at[device].gpu};
}

static CUmemAllocationProp properties_of(int device) {
  return (CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                               .location = location_of(device)};
}

CUresult gs_window_reserve(int device) {
  CUmemAllocationProp properties = properties_of(device);
  size_t granule = 0, free_bytes = 0, total = 0;
  GS_TRY(gs_driver.cuMemGetAllocationGranularity(&granule, &properties,
                                                 CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  if (device == 0) {
    GS_TRY(gs_driver.cuMemGetInfo(&free_bytes, &total));
    gs_devices.granule = granule;
    gs_devices.free_bytes = free_bytes;
    gs_devices.window_size =
        GS_ROUND_UP(GS_MAX(WINDOW_PER_MEMORY * total, SMALLEST_WINDOW), granule);
  }
  if (gs_devices.granule % granule != 0)
    return CUDA_ERROR_NOT_SUPPORTED;
  return gs_driver.cuMemAddressReserve(&gs_devices.at[device].window, gs_devices.window_size,
                                       gs_devices.granule, 0, 0);
}

static CUresult grant(int owner, int reader, mapping range) {
  CUmemAccessDesc access = {location_of(reader), CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  return gs_driver.cuMemSetAccess(gs_device_address(owner, range.begin), range.end - range.begin,
                                  &access, 1);
}

static CUresult map(int device, mapping range) {
  CUmemAllocationProp properties = properties_of(device);
  CUdeviceptr address = gs_device_address(device, range.begin);
  size_t size = range.end - range.begin;
  CUmemGenericAllocationHandle handle = 0;
  GS_TRY(gs_device_use(device));
  GS_TRY(gs_driver.cuMemCreate(&handle, size, &properties, 0));
  CUresult result = gs_driver.cuMemMap(address, size, 0, handle, 0);
  // The mapping keeps the memory alive.
  gs_driver.cuMemRelease(handle);
  GS_TRY(result);
  GS_EACH_DEVICE (reader)
    if (result == CUDA_SUCCESS && (reader == device || (readers[device] >> reader & 1)))
      result = grant(device, reader, range);
  if (result == CUDA_SUCCESS)
    gs_report_memory(device, (int64_t)size);
  else
    gs_driver.cuMemUnmap(address, size);
  return result;
}

/// The first mapping that ends after `address`.
static ptrdiff_t first_after(int device, CUdeviceptr address) {
  return GS_FIRST_WHERE(mappings[device], range, range->end > address);
}

CUresult gs_window_back(int device, CUdeviceptr begin, CUdeviceptr end) {
  begin -= begin % gs_devices.granule;
  end = GS_ROUND_UP(end, gs_devices.granule);
  for (ptrdiff_t i = first_after(device, begin); begin < end; begin = mappings[device][i++].end) {
    bool is_last = i == arrlen(mappings[device]);
    if (!is_last && mappings[device][i].begin <= begin)
      continue;
    // A mapping costs the same at any size, so a hole is filled with one.
    mapping hole = {begin, is_last ? end : GS_MIN(end, mappings[device][i].begin)};
    GS_TRY(map(device, hole));
    arrins(mappings[device], i, hole);
  }
  return CUDA_SUCCESS;
}

void gs_window_release(int device, CUdeviceptr begin, CUdeviceptr end,
                       bool (*is_used)(CUdeviceptr begin, CUdeviceptr end)) {
  ptrdiff_t i = first_after(device, begin);
  while (i < arrlen(mappings[device]) && mappings[device][i].begin < end) {
    mapping range = mappings[device][i];
    if (is_used && is_used(range.begin, range.end)) {
      i++;
      continue;
    }
    gs_device_use(device);
    gs_driver.cuMemUnmap(gs_device_address(device, range.begin), range.end - range.begin);
    gs_report_memory(device, -(int64_t)(range.end - range.begin));
    arrdel(mappings[device], i);
  }
}

CUresult gs_window_share(int owner, int reader) {
  GS_TRY(gs_device_use(owner));
  GS_EACH (range, mappings[owner])
    GS_TRY(grant(owner, reader, *range));
  readers[owner] |= (uint64_t)1 << reader;
  return CUDA_SUCCESS;
}

void gs_window_close(void) {
  GS_EACH_DEVICE (device) {
    gs_window_release(device, 0, UINT64_MAX, NULL);
    arrfree(mappings[device]);
    readers[device] = 0;
  }
}
