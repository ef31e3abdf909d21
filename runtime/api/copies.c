// Linear commands on window memory run where the bytes live. All others run on the primary.
#include "runtime/api/copies.h"

#include "runtime/api/batch/backlog.h"
#include "runtime/api/session.h"
#include "runtime/api/streams.h"
#include "runtime/api/visible.h"
#include "runtime/device/host_memory.h"
#include "runtime/device/timeline.h"
#include "runtime/memory/copies.h"
#include "runtime/report.h"
#include "runtime/submit/holds.h"
#include "support/array.h"

#include <string.h>

enum { SMALL_DOWNLOAD = 16384 };

/// Pinned, and not in use.
static void **small_landings;

/// One side of a copy, from its first byte to its last.
typedef struct side {
  gs_span span;
  bool on_host;
  gs_buffer *buffer; ///< NULL unless the runtime tracks these bytes.
} side;

typedef struct transfer {
  side to, from;
  size_t bytes;
  /// Queues it with the driver's own call, where that is needed.
  CUresult (*queue)(const struct transfer *self, CUstream stream);
  const void *description;
  bool is_linear;
} transfer;

static CUresult describe(side *result, CUdeviceptr address, size_t extent, bool said_on_host) {
  *result = (side){.span = {address, address + extent}};
  if (!gs_in_window(address)) {
    result->on_host = said_on_host || gs_is_host_memory(address);
    return CUDA_SUCCESS;
  }
  gs_buffer *buffer = gs_buffer_at(address);
  if (!buffer || extent > buffer->span.end - address)
    return CUDA_ERROR_INVALID_VALUE;
  result->buffer = gs_is_tracking() ? buffer : NULL;
  return CUDA_SUCCESS;
}

static gs_range range_of(const side *which) {
  return (gs_range){which->buffer, which->span};
}

static CUresult run_on_primary(CUstream handle, const transfer *work) {
  gs_footprint footprint = {0};
  if (work->from.buffer)
    gs_footprint_add(&footprint, work->from.span, true, false);
  if (work->to.buffer)
    gs_footprint_add(&footprint, work->to.span, !work->is_linear, true);
  bool may_be_a_variable = !work->to.buffer && !work->to.on_host;
  gs_visible visible;
  CUresult result = gs_visible_begin(&visible, handle, &footprint);
  if (result == CUDA_SUCCESS)
    result = (may_be_a_variable ? gs_visible_end_writing_variables : gs_visible_end)(
        &visible, GS_TRACED(visible.queue, gs_moving("copy or memset", work->bytes),
                            work->queue(work, visible.queue.stream)));
  gs_footprint_free(&footprint);
  return result;
}

static CUresult run_in_pieces(CUstream handle, const transfer *work) {
  if (work->to.buffer && work->from.buffer)
    return gs_backlog_add_move(handle, (gs_move_task){.to = work->to.span.begin,
                                                      .from = work->from.span.begin,
                                                      .size = work->bytes});
  gs_stream *stream = NULL;
  GS_TRY(gs_backlog_flush());
  GS_TRY(gs_stream_find(handle, &stream));
  GS_TRY(gs_stream_fork(stream));
  GS_TRY(
      work->to.buffer
          ? gs_memory_upload(stream, range_of(&work->to), (const char *)work->from.span.begin)
          : gs_memory_download(stream, (char *)work->to.span.begin, false, range_of(&work->from)));
  GS_TRY(gs_stream_join(stream));
  gs_stream_set_gate(stream);
  return CUDA_SUCCESS;
}

static CUresult run(CUstream handle, bool blocking, const transfer *work) {
  const side *to = &work->to, *from = &work->from;
  bool in_pieces = work->is_linear && (to->buffer || from->buffer) && (to->buffer || to->on_host) &&
                   (from->buffer || from->on_host);
  bool uses_host = to->on_host || from->on_host;
  CUresult result = (in_pieces ? run_in_pieces : run_on_primary)(handle, work);
  if (result == CUDA_SUCCESS && from->on_host != to->on_host)
    *(from->on_host ? &gs_report.host_to_device : &gs_report.device_to_host) += work->bytes;
  if (result == CUDA_SUCCESS && blocking && uses_host)
    result = gs_api_synchronize(handle);
  // After an error the program may free its memory, which the other devices may still be copying.
  if (result != CUDA_SUCCESS && in_pieces && uses_host && (blocking || gs_holds_are_over_now()))
    gs_devices_synchronize();
  return result;
}

static CUresult queue_linear(const transfer *work, CUstream stream) {
  return gs_driver.cuMemcpyAsync(work->to.span.begin, work->from.span.begin, work->bytes, stream);
}

/// A stray device pointer must not pass for pageable memory, which the driver would follow.
static CUresult queue_upload(const transfer *work, CUstream stream) {
  return gs_queue_upload((gs_queue){0, stream}, work->to.span.begin,
                         (const void *)work->from.span.begin, work->bytes);
}

static CUresult queue_download(const transfer *work, CUstream stream) {
  return gs_queue_download((gs_queue){0, stream}, (void *)work->to.span.begin,
                           work->from.span.begin, work->bytes);
}

static CUresult queue_on_device(const transfer *work, CUstream stream) {
  return gs_driver.cuMemcpyDtoDAsync(work->to.span.begin, work->from.span.begin, work->bytes,
                                     stream);
}

/// Programs read back a scalar in every step. Through pinned memory the copy can be queued behind
/// the kernels, which saves one round trip to the device.
static CUresult download_small(CUstream handle, void *to, CUdeviceptr from, size_t size) {
  side source;
  GS_TRY(describe(&source, from, size, false));
  void *pinned = arrlen(small_landings) > 0 ? arrpop(small_landings) : NULL;
  if (!pinned)
    GS_TRY(gs_pinned_alloc(&pinned, SMALL_DOWNLOAD));
  CUresult result =
      source.buffer
          ? gs_backlog_add_move(
                handle, (gs_move_task){.to = (CUdeviceptr)pinned, .from = from, .size = size})
          : gs_api_copy(handle, false, GS_DOWNLOAD, (CUdeviceptr)pinned, from, size);
  gs_report.device_to_host += source.buffer && result == CUDA_SUCCESS ? size : 0;
  if (result == CUDA_SUCCESS && (result = gs_api_synchronize(handle)) == CUDA_SUCCESS)
    memcpy(to, pinned, size);
  arrput(small_landings, pinned);
  return result;
}

void gs_copies_close(void) {
  GS_EACH (pinned, small_landings)
    gs_pinned_free(*pinned);
  arrfree(small_landings);
}

CUresult gs_api_copy(CUstream handle, bool blocking, gs_direction direction, CUdeviceptr to,
                     CUdeviceptr from, size_t size) {
  static __typeof__(&queue_linear) const calls[] = {[GS_INFERRED] = queue_linear,
                                                    [GS_UPLOAD] = queue_upload,
                                                    [GS_DOWNLOAD] = queue_download,
                                                    [GS_ON_DEVICE] = queue_on_device};
  if (size == 0)
    return CUDA_SUCCESS;
  if (!to || !from)
    return CUDA_ERROR_INVALID_VALUE;
  if (blocking && direction == GS_DOWNLOAD && size <= SMALL_DOWNLOAD && gs_is_tracking() &&
      (gs_devices.open_count > 1 || !gs_backlog_is_empty()) && !gs_in_window(to) &&
      gs_is_host_memory(to))
    return download_small(handle, (void *)to, from, size);
  // The driver would do this wait inside a pageable copy, with the runtime's lock held.
  if (blocking && (direction == GS_UPLOAD || direction == GS_DOWNLOAD))
    GS_TRY(gs_api_synchronize(handle));
  transfer work = {.bytes = size, .queue = calls[direction]};
  GS_TRY(describe(&work.to, to, size, direction == GS_DOWNLOAD));
  GS_TRY(describe(&work.from, from, size, direction == GS_UPLOAD));
  // The driver judges host memory that is passed as device memory.
  work.is_linear = direction == GS_INFERRED || ((!work.to.on_host || direction == GS_DOWNLOAD) &&
                                                (!work.from.on_host || direction == GS_UPLOAD));
  return run(handle, blocking, &work);
}

typedef struct pitched {
  CUmemorytype type;
  CUdeviceptr device;
  size_t x, y, z, pitch, height;
} pitched;

static CUresult describe_pitched(side *result, pitched place, size_t width, size_t height,
                                 size_t depth) {
  if (place.type == CU_MEMORYTYPE_HOST || place.type == CU_MEMORYTYPE_ARRAY) {
    *result = (side){.on_host = place.type == CU_MEMORYTYPE_HOST};
    return CUDA_SUCCESS;
  }
  size_t first = (place.z * place.height + place.y) * place.pitch + place.x;
  size_t extent = ((depth - 1) * place.height + height - 1) * place.pitch + width;
  return describe(result, place.device + first, extent, false);
}

static CUresult run_pitched(CUstream handle, bool blocking, transfer *work, pitched to,
                            pitched from, const size_t size[3]) {
  if ((work->bytes = size[0] * size[1] * size[2]) == 0)
    return CUDA_SUCCESS;
  GS_TRY(describe_pitched(&work->to, to, size[0], size[1], size[2]));
  GS_TRY(describe_pitched(&work->from, from, size[0], size[1], size[2]));
  return run(handle, blocking, work);
}

static CUresult queue_2d(const transfer *work, CUstream stream) {
  return gs_driver.cuMemcpy2DAsync(work->description, stream);
}

CUresult gs_api_copy_2d(CUstream handle, bool blocking, const CUDA_MEMCPY2D *copy) {
  if (!copy)
    return CUDA_ERROR_INVALID_VALUE;
  pitched to = {
      copy->dstMemoryType, copy->dstDevice, copy->dstXInBytes, copy->dstY, 0, copy->dstPitch, 0};
  pitched from = {
      copy->srcMemoryType, copy->srcDevice, copy->srcXInBytes, copy->srcY, 0, copy->srcPitch, 0};
  return run_pitched(handle, blocking, &(transfer){.queue = queue_2d, .description = copy}, to,
                     from, (size_t[]){copy->WidthInBytes, copy->Height, 1});
}

static CUresult queue_3d(const transfer *work, CUstream stream) {
  return gs_driver.cuMemcpy3DAsync(work->description, stream);
}

CUresult gs_api_copy_3d(CUstream handle, bool blocking, const CUDA_MEMCPY3D *copy) {
  if (!copy)
    return CUDA_ERROR_INVALID_VALUE;
  pitched to = {copy->dstMemoryType, copy->dstDevice, copy->dstXInBytes, copy->dstY,
                copy->dstZ,          copy->dstPitch,  copy->dstHeight};
  pitched from = {copy->srcMemoryType, copy->srcDevice, copy->srcXInBytes, copy->srcY,
                  copy->srcZ,          copy->srcPitch,  copy->srcHeight};
  return run_pitched(handle, blocking, &(transfer){.queue = queue_3d, .description = copy}, to,
                     from, (size_t[]){copy->WidthInBytes, copy->Height, copy->Depth});
}

static CUresult queue_fill(const transfer *work, CUstream stream) {
  const gs_fill *fill = work->description;
  size_t pitch = fill->pitch;
  if (fill->rows == 1)
    return gs_queue_fill((gs_queue){0, stream}, fill->address, fill->value, fill->element_size,
                         fill->count * fill->element_size);
  if (fill->element_size == 1)
    return gs_driver.cuMemsetD2D8Async(fill->address, pitch, fill->value, fill->count, fill->rows,
                                       stream);
  if (fill->element_size == 2)
    return gs_driver.cuMemsetD2D16Async(fill->address, pitch, fill->value, fill->count, fill->rows,
                                        stream);
  return gs_driver.cuMemsetD2D32Async(fill->address, pitch, fill->value, fill->count, fill->rows,
                                      stream);
}

CUresult gs_api_fill(CUstream handle, bool blocking, gs_fill fill) {
  size_t row = 0, extent = 0;
  if (fill.count == 0 || fill.rows == 0)
    return CUDA_SUCCESS;
  if (fill.address % fill.element_size != 0 ||
      __builtin_mul_overflow(fill.count, fill.element_size, &row) ||
      __builtin_mul_overflow(fill.rows - 1, fill.pitch, &extent) ||
      __builtin_add_overflow(extent, row, &extent))
    return CUDA_ERROR_INVALID_VALUE;
  transfer work = {.queue = queue_fill, .description = &fill};
  GS_TRY(describe(&work.to, fill.address, extent, false));
  if (!work.to.buffer || (fill.rows > 1 && fill.pitch != row))
    return run(handle, blocking, &work);
  return gs_backlog_add_move(handle, (gs_move_task){.to = fill.address,
                                                    .size = extent,
                                                    .value = fill.value,
                                                    .element_size = fill.element_size});
}
