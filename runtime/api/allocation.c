#include "runtime/api/allocation.h"

#include "runtime/api/batch/backlog.h"
#include "runtime/api/session.h"
#include "runtime/api/streams.h"
#include "runtime/device/capacity.h"
#include "runtime/device/helpers.h"
#include "runtime/device/links.h"
#include "runtime/device/pageable.h"
#include "runtime/device/window.h"
#include "runtime/memory/coherence.h"
#include "runtime/memory/eviction.h"
#include "runtime/report.h"
#include "runtime/submit/holds.h"
#include "support/array.h"

enum { PITCH_ALIGNMENT = 512, MOST_SPARE_BUFFERS = 64 };

/// Freed in stream order. That stream can reuse one at once; others must wait for the devices.
typedef struct spare {
  gs_buffer *buffer;
  CUstream handle; ///< NULL once the stream is gone.
  uint64_t thread; ///< Tells per-thread streams apart.
} spare;

static spare *spares;

/// Unlike a pthread_t, it is never given to a later thread.
static uint64_t this_thread(void) {
  static uint64_t count;
  static _Thread_local uint64_t number;
  return number = number ? number : ++count;
}

void gs_allocation_forget_stream(CUstream handle) {
  GS_EACH (entry, spares)
    if (entry->handle == handle)
      entry->handle = NULL;
}

/// The plain program would not wait here, so this waits for nothing that may wait for the host.
static CUresult free_spares(void) {
  if (!spares || gs_mode.holds > 0 || !gs_holds_are_over_now())
    return CUDA_SUCCESS;
  spare *batch = spares;
  spares = NULL;
  CUresult result = gs_api_synchronize(NULL);
  GS_EACH (entry, batch)
    gs_buffer_free(entry->buffer);
  arrfree(batch);
  return result;
}

/// From now on the primary cannot hold everything, so all devices take their share.
static CUresult spread_out(void) {
  if (!gs_holds_are_over())
    return CUDA_SUCCESS;
  GS_TRY(gs_mode_resume());
  bool was_spread = gs_devices.open_count == gs_devices.count;
  gs_devices_open_all();
  GS_TRY(gs_helpers_load());
  gs_links_test_neighbours();
  return was_spread ? CUDA_SUCCESS : gs_memory_restripe_all();
}

static CUresult alloc_in_window(CUdeviceptr *address, size_t size) {
  bool may_wait = gs_mode.holds == 0;
  if (may_wait && spares && (!gs_buffers_have_room(size) || gs_buffers_would_crowd(size)) &&
      gs_holds_are_over())
    GS_TRY(free_spares());
  if (may_wait && gs_buffers_have_room(size) && gs_buffers_would_crowd(size)) {
    GS_TRY(gs_backlog_flush());
    GS_TRY(spread_out());
  }
  GS_TRY(gs_buffer_new(size, address));
  CUresult result = gs_is_tracking() ? CUDA_SUCCESS : gs_memory_claim(gs_buffer_at(*address));
  if (result != CUDA_SUCCESS)
    gs_buffer_free(gs_buffer_at(*address));
  return result;
}

/// Programs fill what they allocate, which takes long enough to hide some set-up behind.
static void anticipate(void) {
  static const double filled_bytes_per_second = 7e9;
  bool is_direct = gs_mode.kind == GS_DIRECT;
  uint64_t bytes = is_direct ? gs_report.devices[0].bytes : gs_buffers_bytes();
  gs_pageable_expect(bytes);
  if (!is_direct)
    gs_devices_expect_work((double)bytes / filled_bytes_per_second);
}

CUresult gs_api_alloc(CUdeviceptr *address, size_t size) {
  if (!address || size == 0)
    return CUDA_ERROR_INVALID_VALUE;
  GS_TRY(gs_mode.kind == GS_DIRECT ? gs_driver.cuMemAlloc(address, size)
                                   : alloc_in_window(address, size));
  if (gs_mode.kind == GS_DIRECT)
    gs_report_memory(0, (int64_t)size);
  anticipate();
  return CUDA_SUCCESS;
}

/// The buffer that starts at `address`, unless the program has freed it.
static gs_buffer *allocation_at(CUdeviceptr address) {
  gs_buffer *buffer = gs_buffer_at(address);
  GS_EACH (entry, spares)
    if (entry->buffer == buffer)
      return NULL;
  return buffer && buffer->span.begin == address ? buffer : NULL;
}

CUresult gs_api_alloc_in_stream(CUstream handle, CUdeviceptr *address, size_t size) {
  // In a capture the allocation must become a node of the graph.
  if (gs_mode.kind == GS_DIRECT || gs_mode.holds > 0)
    return gs_driver.cuMemAllocAsync(address, size, handle);
  GS_EACH (entry, spares)
    if (address && entry->handle == handle && entry->thread == this_thread() &&
        entry->buffer->span.end - entry->buffer->span.begin == size) {
      *address = entry->buffer->span.begin;
      arrdelswap(spares, entry - spares);
      return CUDA_SUCCESS;
    }
  return gs_api_alloc(address, size);
}

CUresult gs_api_free_in_stream(CUstream handle, CUdeviceptr address) {
  if (!gs_in_window(address))
    return gs_driver.cuMemFreeAsync(address, handle);
  gs_buffer *buffer = allocation_at(address);
  if (!buffer)
    return CUDA_ERROR_INVALID_VALUE;
  arrput(spares, ((spare){buffer, handle, this_thread()}));
  return arrlen(spares) > MOST_SPARE_BUFFERS ? free_spares() : CUDA_SUCCESS;
}

void gs_allocation_close(void) {
  arrfree(spares);
  gs_buffers_close();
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
  if (gs_mode.kind == GS_DIRECT)
    gs_report_memory(0, -(int64_t)GS_MIN(size, gs_report.devices[0].bytes));
  return CUDA_SUCCESS;
}

/// Memory counts as short while any is on the host, which forces splits and prevents batches.
static CUresult leave_host_if_roomy(void) {
  if (gs_window_bytes_on_host() == 0 || !gs_is_tracking() ||
      gs_buffers_backing_bytes() > gs_capacity_when_crowded(0) / 4 * 3 || !gs_holds_are_over_now())
    return CUDA_SUCCESS;
  GS_TRY(gs_is_in_crew(0) ? gs_memory_gather() : gs_memory_restripe_all());
  gs_drop_host_copies();
  return CUDA_SUCCESS;
}

CUresult gs_api_free(CUdeviceptr address) {
  if (!gs_in_window(address))
    return free_outside_window(address);
  GS_TRY(gs_api_synchronize(NULL));
  gs_buffer *buffer = allocation_at(address);
  if (!buffer)
    return CUDA_ERROR_INVALID_VALUE;
  gs_buffer_free(buffer);
  return leave_host_if_roomy();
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
  GS_TRY(free_spares());
  GS_TRY(gs_driver.cuMemGetInfo(free_bytes, total));
  if (gs_mode.kind == GS_DIRECT)
    return CUDA_SUCCESS;
  // What others have taken from the primary since it was opened is not free either.
  uint64_t ours = gs_window_bytes_on(0), used = gs_buffers_bytes();
  if (gs_devices_gpu_count() == 1)
    for (int slice = 1; slice < gs_devices.open_count; slice++)
      ours += gs_window_bytes_on(slice);
  if (free_bytes) {
    used += gs_capacity.of[0] - GS_MIN(gs_capacity.of[0], *free_bytes + ours);
    *free_bytes = gs_capacity.combined - GS_MIN(gs_capacity.combined, used);
  }
  if (total)
    *total = gs_capacity.combined_total;
  return CUDA_SUCCESS;
}

CUresult gs_api_total_memory(size_t *bytes, CUdevice gpu) {
  GS_TRY(gs_driver.cuDeviceTotalMem(bytes, gpu));
  if (gs_mode.kind != GS_DIRECT)
    *bytes = gs_capacity.combined_total;
  return CUDA_SUCCESS;
}

CUresult gs_api_release_host(CUresult (*release)(void *), void *memory) {
  if (gs_is_tracking())
    GS_TRY(gs_api_synchronize(NULL));
  return release(memory);
}
