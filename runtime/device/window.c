#include "runtime/device/window.h"

#include "runtime/device/capacity.h"
#include "runtime/report.h"
#include "support/array.h"

// Room for the gaps between buffers and for fragmentation. Addresses cost nothing.
enum { WINDOW_PER_MEMORY = 16, WINDOW_PER_ALLOCATION = 4, SMALLEST_WINDOW = 1 << 30 };
static const uint64_t all_windows = (uint64_t)96 << 40;
// A mapping costs the same at any size, but can only be given up whole.
// Once tiles are streamed, the calls for each cost more than that.
enum { MAPPINGS_A_DEVICE = 32, WHEN_STREAMING = 6 };

static gs_mapping *mappings[GS_MAX_DEVICES];
static uint64_t readers[GS_MAX_DEVICES], bytes_on[GS_MAX_DEVICES], bytes_on_host;
static uint64_t uses;

static const CUmemLocation host = {.type = CU_MEM_LOCATION_TYPE_HOST};

/// The store has no context of its own.
static CUresult use_context_of(int device) {
  return gs_device_use(gs_is_store(device) ? 0 : device);
}

static CUmemLocation location_of(int device) {
  return (CUmemLocation){.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = gs_devices.at[device].gpu};
}

static CUmemAllocationProp properties_of(CUmemLocation location) {
  return (CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = location};
}

static void choose_sizes(uint64_t granule) {
  uint64_t size = GS_MAX(WINDOW_PER_MEMORY * gs_capacity.of[0],
                         WINDOW_PER_ALLOCATION * gs_capacity_for_allocations());
  size = GS_MIN(GS_MAX(size, SMALLEST_WINDOW), all_windows / (gs_devices.count + 1));
  gs_devices.granule = granule;
  gs_devices.window_size = GS_ROUND_UP(size, granule);
}

CUresult gs_window_reserve(int device) {
  CUmemAllocationProp properties = properties_of(gs_is_store(device) ? host : location_of(device));
  size_t granule = 0;
  GS_TRY(gs_driver.cuMemGetAllocationGranularity(&granule, &properties,
                                                 CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  if (device == 0)
    choose_sizes(granule);
  if (gs_devices.granule % granule != 0)
    return CUDA_ERROR_NOT_SUPPORTED;
  return gs_driver.cuMemAddressReserve(&gs_devices.at[device].window, gs_devices.window_size,
                                       gs_devices.granule, 0, 0);
}

static CUresult grant(int owner, int reader, gs_mapping range) {
  CUmemAccessDesc access = {location_of(reader), CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  return gs_driver.cuMemSetAccess(gs_device_address(owner, range.begin), range.end - range.begin,
                                  &access, 1);
}

/// The host gets no access to its own memory. With it, the driver copies by CPU, and crashes where
/// a copy runs on into a device's granules.
static CUresult grant_all(int device, gs_mapping range) {
  GS_EACH_DEVICE (reader)
    if (reader == device || readers[device] >> reader & 1)
      GS_TRY(grant(device, reader, range));
  return CUDA_SUCCESS;
}

static void count(int device, gs_mapping range, int sign) {
  int64_t change = sign * (int64_t)(range.end - range.begin);
  if (range.is_on_host) {
    bytes_on_host += change;
    gs_report.host_peak_bytes = GS_MAX(gs_report.host_peak_bytes, bytes_on_host);
  } else {
    bytes_on[device] += change;
    gs_report_memory(device, change);
  }
}

static CUresult map(int device, gs_mapping range) {
  CUmemAllocationProp properties = properties_of(range.is_on_host ? host : location_of(device));
  CUdeviceptr address = gs_device_address(device, range.begin);
  size_t size = range.end - range.begin;
  CUmemGenericAllocationHandle handle = 0;
  GS_TRY(use_context_of(device));
  GS_TRY(gs_driver.cuMemCreate(&handle, size, &properties, 0));
  CUresult result = gs_driver.cuMemMap(address, size, 0, handle, 0);
  // The mapping keeps the memory alive.
  gs_driver.cuMemRelease(handle);
  GS_TRY(result);
  if ((result = grant_all(device, range)) == CUDA_SUCCESS)
    count(device, range, 1);
  else
    gs_driver.cuMemUnmap(address, size);
  return result;
}

static uint64_t room_on(int device) {
  uint64_t limit = gs_is_store(device) ? 0
                   : bytes_on_host     ? gs_capacity_when_crowded(device)
                                       : gs_capacity.of[device];
  return (limit - GS_MIN(limit, bytes_on[device])) / gs_devices.granule * gs_devices.granule;
}

static bool host_may_take(uint64_t bytes) {
  static bool has_warned;
  if (bytes_on_host + bytes <= gs_capacity.host)
    return true;
  if (gs_capacity.overdrafts > 0 && !has_warned) {
    gs_warn("what the program has allocated needs more host memory than GRIDSPLIT_SPILL allows");
    has_warned = true;
  }
  return gs_capacity.overdrafts > 0;
}

/// Backs the start of a hole, or all of it.
static CUresult fill(int device, gs_mapping *hole) {
  uint64_t longest =
      gs_capacity_when_crowded(0) / (bytes_on_host ? WHEN_STREAMING : MAPPINGS_A_DEVICE);
  hole->end = GS_MIN(hole->end, hole->begin + GS_ROUND_UP(longest + 1, gs_devices.granule));
  if (room_on(device) > 0) {
    hole->end = GS_MIN(hole->end, hole->begin + room_on(device));
    CUresult result = map(device, *hole);
    if (result != CUDA_ERROR_OUT_OF_MEMORY)
      return result;
    gs_capacity_exhausted(device, bytes_on[device]);
  }
  hole->is_on_host = true;
  return host_may_take(hole->end - hole->begin) ? map(device, *hole) : CUDA_ERROR_OUT_OF_MEMORY;
}

/// The first mapping that ends after `address`.
static ptrdiff_t first_after(int device, CUdeviceptr address) {
  return GS_FIRST_WHERE(mappings[device], range, range->end > address);
}

CUresult gs_window_back(int device, CUdeviceptr begin, CUdeviceptr end) {
  GS_TRY(gs_devices.at[device].window ? CUDA_SUCCESS : gs_window_reserve(device));
  begin -= begin % gs_devices.granule;
  end = GS_ROUND_UP(end, gs_devices.granule);
  for (ptrdiff_t i = first_after(device, begin); begin < end; begin = mappings[device][i++].end) {
    bool is_last = i == arrlen(mappings[device]);
    if (is_last || mappings[device][i].begin > begin) {
      gs_mapping hole = {begin, is_last ? end : GS_MIN(end, mappings[device][i].begin), false, 0};
      GS_TRY(fill(device, &hole));
      arrins(mappings[device], i, hole);
    }
    mappings[device][i].last_use = ++uses;
  }
  return CUDA_SUCCESS;
}

bool gs_window_has_room(int device, CUdeviceptr begin, CUdeviceptr end) {
  uint64_t missing = end - begin;
  const gs_mapping *all = mappings[device];
  for (ptrdiff_t i = first_after(device, begin); i < arrlen(all) && all[i].begin < end; i++) {
    if (all[i].is_on_host)
      return false;
    missing -= GS_MIN(all[i].end, end) - GS_MAX(all[i].begin, begin);
  }
  return missing <= room_on(device);
}

const gs_mapping *gs_window_mappings(int device) {
  return mappings[device];
}

uint64_t gs_window_latest_use(void) {
  return uses;
}

uint64_t gs_window_bytes_on(int device) {
  return bytes_on[device];
}

uint64_t gs_window_bytes_on_host(void) {
  return bytes_on_host;
}

void gs_window_release(int device, CUdeviceptr begin, CUdeviceptr end,
                       bool (*is_used)(CUdeviceptr begin, CUdeviceptr end)) {
  ptrdiff_t i = first_after(device, begin);
  while (i < arrlen(mappings[device]) && mappings[device][i].begin < end) {
    gs_mapping range = mappings[device][i];
    if (is_used && is_used(range.begin, range.end)) {
      i++;
      continue;
    }
    use_context_of(device);
    gs_driver.cuMemUnmap(gs_device_address(device, range.begin), range.end - range.begin);
    count(device, range, -1);
    arrdel(mappings[device], i);
  }
}

CUresult gs_window_share(int owner, int reader) {
  if (readers[owner] >> reader & 1)
    return CUDA_SUCCESS;
  GS_TRY(use_context_of(owner));
  GS_EACH (range, mappings[owner])
    GS_TRY(grant(owner, reader, *range));
  readers[owner] |= (uint64_t)1 << reader;
  return CUDA_SUCCESS;
}

void gs_window_close(void) {
  for (int device = 0; device < GS_MAX_DEVICES; device++) {
    gs_window_release(device, 0, UINT64_MAX, NULL);
    arrfree(mappings[device]);
    readers[device] = 0;
  }
}
