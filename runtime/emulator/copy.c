// Copies and memsets. All are queued, so that a missing wait shows.
#include "runtime/emulator/memory.h"
#include "runtime/emulator/record.h"
#include "runtime/emulator/stream.h"
#include "support/array.h"

#include <string.h>

typedef struct place {
  CUdeviceptr address;
  size_t pitch, layer; ///< In bytes.
  bool must_be_device;
} place;

typedef struct transfer {
  place to, from;
  size_t width, rows, layers;
  int element_size; ///< Of a memset; 0 for a copy.
  unsigned value;
  char staged[]; ///< A pageable source, which is free for reuse when the call returns.
} transfer;

static size_t extent(const transfer *work, const place *side) {
  return (work->layers - 1) * side->layer + (work->rows - 1) * side->pitch + work->width;
}

static bool is_pageable(const place *side) {
  return !(side->address & EMU_TAG) && !emu_region_at(side->address);
}

static bool is_usable(const transfer *work, const place *side, int device) {
  if (work->rows > 1 && (side->pitch < work->width || side->pitch > INT32_MAX))
    return false;
  if (is_pageable(side))
    return side->address && !side->must_be_device;
  return emu_may_transfer(side->address, extent(work, side), device);
}

static bool reaches_both_ends(const transfer *work, int device) {
  return is_usable(work, &work->to, device) &&
         (work->element_size || is_usable(work, &work->from, device));
}

/// The driver may give a copy between two devices to the engine of either.
static bool is_valid(const transfer *work, int device) {
  const emu_region *to = emu_region_at(work->to.address), *from = emu_region_at(work->from.address);
  if (to && from && emu_is_on_device(to) && emu_is_remote(from, to->device) &&
      !(reaches_both_ends(work, to->device) && reaches_both_ends(work, from->device)))
    return false;
  return reaches_both_ends(work, device);
}

static bool crosses_a_link(const transfer *work) {
  const emu_region *to = emu_region_at(work->to.address), *from = emu_region_at(work->from.address);
  return to && from && emu_is_on_device(to) && emu_is_on_device(from) &&
         to->device != from->device &&
         (emu_may_access(to, from->device) || emu_may_access(from, to->device));
}

static char *row_of(const place *side, size_t layer, size_t row) {
  return emu_host_address(side->address + layer * side->layer + row * side->pitch);
}

static void move_rows(const transfer *work, const place *to, const place *from) {
  for (size_t layer = 0; layer < work->layers; layer++)
    for (size_t row = 0; row < work->rows; row++) {
      char *target = row_of(to, layer, row);
      if (!work->element_size)
        memmove(target, row_of(from, layer, row), work->width);
      for (size_t at = 0; work->element_size && at < work->width; at += work->element_size)
        memcpy(target + at, &work->value, work->element_size);
    }
}

static void record_target(const transfer *work) {
  // Pinned memory that a device has filled is taken to relay bytes to another.
  static struct {
    CUdeviceptr key;
  } *relays;
  const emu_region *to = emu_region_at(work->to.address), *from = emu_region_at(work->from.address);
  if (to && to->kind == EMU_PINNED)
    hmputs(relays, (__typeof__(*relays)){to->begin});
  if (from && hmgeti(relays, from->begin) >= 0)
    return;
  for (size_t layer = 0; layer < work->layers; layer++)
    for (size_t row = 0; row < work->rows; row++)
      emu_record_access(work->to.address + layer * work->to.layer + row * work->to.pitch,
                        work->width, false, true);
}

static CUresult run(emu_task *task) {
  const transfer *work = task->data;
  EMU_REQUIRE(is_valid(work, task->stream->context->device), ILLEGAL_ADDRESS);
  if (emu_options.peer != EMU_PEER_LOSSY || !crosses_a_link(work))
    move_rows(work, &work->to, &work->from);
  if (emu_options.record && !crosses_a_link(work))
    record_target(work);
  if (emu_options.peer == EMU_PEER_CORRUPT && crosses_a_link(work))
    row_of(&work->to, 0, 0)[work->width / 2] ^= 0x10;
  return CUDA_SUCCESS;
}

static double rate_of(const transfer *work, int device) {
  if (crosses_a_link(work))
    return 1e9 * emu_options.link_gigabytes;
  const emu_region *to = emu_region_at(work->to.address), *from = emu_region_at(work->from.address);
  bool is_local =
      to && emu_is_on_device(to) && (work->element_size || (from && emu_is_on_device(from)));
  return EMU_BYTES_PER_SECOND * (is_local ? emu_options.speeds[device] : 1);
}

static CUresult queue_transfer(transfer work, CUstream handle) {
  EMU_ENTER_OR(OUT_OF_MEMORY);
  emu_stream *stream = NULL;
  EMU_TRY(emu_stream_for_work(handle, &stream));
  size_t bytes = work.width * work.rows * work.layers;
  if (bytes == 0)
    return CUDA_SUCCESS;
  EMU_REQUIRE(is_valid(&work, stream->context->device), INVALID_VALUE);
  emu_task task = {.is_copy = true,
                   .duration = EMU_SECONDS_TO_START +
                               (double)bytes / rate_of(&work, stream->context->device)};
  bool staged = !work.element_size && is_pageable(&work.from);
  if (emu_options.execute) {
    transfer *copy = gs_zeroed(1, sizeof work + (staged ? bytes : 0));
    *copy = work;
    if (staged) {
      copy->from = (place){(CUdeviceptr)copy->staged, work.width, work.width * work.rows, false};
      move_rows(&work, &copy->from, &work.from);
    }
    task.run = run;
    task.data = copy;
  }
  emu_submit(stream, task, NULL);
  return CUDA_SUCCESS;
}

static CUresult copy_linear(CUdeviceptr to, bool to_device, CUdeviceptr from, bool from_device,
                            size_t size, CUstream stream) {
  return queue_transfer(
      (transfer){{to, 0, 0, to_device}, {from, 0, 0, from_device}, size, 1, 1, 0, 0}, stream);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return copy_linear(to, false, from, false, size, stream);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
  return copy_linear(to, true, (CUdeviceptr)from, false, size, stream);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream stream) {
  return copy_linear((CUdeviceptr)to, false, from, true, size, stream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return copy_linear(to, true, from, true, size, stream);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t size, CUstream stream) {
  EMU_REQUIRE(to_context && from_context, INVALID_CONTEXT);
  return cuMemcpyDtoDAsync(to, from, size, stream);
}

// It is ordered with the work of both contexts.
CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                      CUcontext from_context, size_t size) {
  EMU_TRY(emu_finish_context(to_context));
  EMU_TRY(emu_finish_context(from_context));
  EMU_TRY(cuMemcpyDtoDAsync(to, from, size, NULL));
  return cuStreamSynchronize(NULL);
}

static place place_of(CUmemorytype type, const void *host, CUdeviceptr device,
                      const size_t corner[3], size_t pitch, size_t height) {
  CUdeviceptr base = type == CU_MEMORYTYPE_HOST ? (CUdeviceptr)host : device;
  if (type == CU_MEMORYTYPE_ARRAY)
    return (place){0};
  return (place){base + (corner[2] * height + corner[1]) * pitch + corner[0], pitch, pitch * height,
                 type == CU_MEMORYTYPE_DEVICE};
}

#define PLACE(copy, side, z, height)                                                               \
  place_of((copy)->side##MemoryType, (copy)->side##Host, (copy)->side##Device,                     \
           (size_t[]){(copy)->side##XInBytes, (copy)->side##Y, z}, (copy)->side##Pitch, height)

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream) {
  EMU_REQUIRE(copy, INVALID_VALUE);
  return queue_transfer((transfer){PLACE(copy, dst, 0, 0), PLACE(copy, src, 0, 0),
                                   copy->WidthInBytes, copy->Height, 1, 0, 0},
                        stream);
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *copy, CUstream stream) {
  EMU_REQUIRE(copy, INVALID_VALUE);
  return queue_transfer((transfer){PLACE(copy, dst, copy->dstZ, copy->dstHeight),
                                   PLACE(copy, src, copy->srcZ, copy->srcHeight),
                                   copy->WidthInBytes, copy->Height, copy->Depth, 0, 0},
                        stream);
}

static CUresult fill(CUdeviceptr to, size_t pitch, unsigned value, int element_size, size_t count,
                     size_t rows, CUstream stream) {
  EMU_REQUIRE(to % element_size == 0 && pitch % element_size == 0, INVALID_VALUE);
  return queue_transfer(
      (transfer){{to, pitch, 0, true}, {0}, count * element_size, rows, 1, element_size, value},
      stream);
}

#define DEFINE_MEMSETS(bits, type)                                                                 \
  CUresult cuMemsetD##bits##Async(CUdeviceptr to, type value, size_t count, CUstream stream) {     \
    return fill(to, 0, value, sizeof value, count, 1, stream);                                     \
  }                                                                                                \
  CUresult cuMemsetD2D##bits##Async(CUdeviceptr to, size_t pitch, type value, size_t count,        \
                                    size_t rows, CUstream stream) {                                \
    return fill(to, pitch, value, sizeof value, count, rows, stream);                              \
  }

DEFINE_MEMSETS(8, unsigned char)
DEFINE_MEMSETS(16, unsigned short)
DEFINE_MEMSETS(32, unsigned)
