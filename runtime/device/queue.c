#include "runtime/device/queue.h"

#include "runtime/device/pageable.h"
#include "runtime/device/timeline.h"
#include "support/array.h"

CUresult gs_queue_create(gs_queue *queue, bool blocking) {
  GS_TRY(gs_device_use(queue->device));
  return gs_driver.cuStreamCreate(&queue->stream,
                                  blocking ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING);
}

void gs_queue_destroy(gs_queue queue) {
  if (queue.stream && gs_device_use(queue.device) == CUDA_SUCCESS)
    gs_driver.cuStreamDestroy(queue.stream);
}

CUresult gs_queue_is_blocking(gs_queue queue, bool *blocking) {
  unsigned flags = 0;
  GS_TRY(gs_device_use(queue.device));
  GS_TRY(gs_driver.cuStreamGetFlags(queue.stream, &flags));
  *blocking = !(flags & CU_STREAM_NON_BLOCKING);
  return CUDA_SUCCESS;
}

bool gs_queue_is_capturing(gs_queue queue) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return gs_driver.cuStreamIsCapturing(queue.stream, &status) == CUDA_SUCCESS &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

CUresult gs_queue_synchronize(gs_queue queue) {
  GS_TRY(gs_device_use(queue.device));
  return GS_HOST_WAIT("wait for a stream", gs_driver.cuStreamSynchronize(queue.stream));
}

CUresult gs_queue_query(gs_queue queue) {
  GS_TRY(gs_device_use(queue.device));
  return gs_driver.cuStreamQuery(queue.stream);
}

CUresult gs_queue_upload(gs_queue queue, CUdeviceptr to, const void *from, size_t size) {
  GS_TRY(gs_device_use(queue.device));
  to = gs_device_address(queue.device, to);
  return GS_TRACED(queue, gs_moving("upload", size),
                   gs_pageable_pays(queue, to, from, size)
                       ? gs_pageable_copy(queue, to, (void *)from, size, true)
                       : gs_driver.cuMemcpyHtoDAsync(to, from, size, queue.stream));
}

CUresult gs_queue_download(gs_queue queue, void *to, CUdeviceptr from, size_t size) {
  GS_TRY(gs_device_use(queue.device));
  from = gs_device_address(queue.device, from);
  return GS_TRACED(queue, gs_moving("download", size),
                   gs_pageable_pays(queue, from, to, size)
                       ? gs_pageable_copy(queue, from, to, size, false)
                       : gs_driver.cuMemcpyDtoHAsync(to, from, size, queue.stream));
}

bool gs_queue_can_copy_with_host(const gs_box *layout) {
  const gs_step *steps = layout->steps;
  return steps[0].stride <= INT32_MAX &&
         (layout->rank == 1 || (layout->rank == 2 && steps[1].stride % steps[0].stride == 0));
}

CUresult gs_queue_copy_with_host(gs_queue queue, CUdeviceptr address, void *host, bool uploads,
                                 const gs_box *layout) {
  gs_step rows = layout->steps[0];
  gs_step planes = layout->rank == 2 ? layout->steps[1] : (gs_step){rows.stride * rows.count, 1};
  CUDA_MEMCPY3D copy = {.srcMemoryType = uploads ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
                        .dstMemoryType = uploads ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
                        .WidthInBytes = layout->width,
                        .Height = rows.count,
                        .Depth = planes.count};
  copy.srcHost = copy.dstHost = host;
  copy.srcDevice = copy.dstDevice = gs_device_address(queue.device, address);
  copy.srcPitch = copy.dstPitch = rows.stride;
  copy.srcHeight = copy.dstHeight = planes.stride / rows.stride;
  GS_TRY(gs_device_use(queue.device));
  return GS_TRACED(queue, gs_moving(uploads ? "upload" : "download", gs_box_bytes(layout)),
                   gs_driver.cuMemcpy3DAsync(&copy, queue.stream));
}

CUresult gs_queue_copy(gs_queue queue, CUdeviceptr to, int source, CUdeviceptr from, size_t size) {
  GS_TRY(gs_device_use(queue.device));
  return GS_TRACED(queue, gs_moving("copy", size),
                   gs_driver.cuMemcpyAsync(gs_device_address(queue.device, to),
                                           gs_device_address(source, from), size, queue.stream));
}

static CUresult fill(gs_queue queue, CUdeviceptr to, unsigned value, int element_size,
                     size_t size) {
  to = gs_device_address(queue.device, to);
  if (element_size == 1)
    return gs_driver.cuMemsetD8Async(to, value, size, queue.stream);
  if (element_size == 2)
    return gs_driver.cuMemsetD16Async(to, value, size / 2, queue.stream);
  return gs_driver.cuMemsetD32Async(to, value, size / 4, queue.stream);
}

CUresult gs_queue_fill(gs_queue queue, CUdeviceptr to, unsigned value, int element_size,
                       size_t size) {
  GS_TRY(gs_device_use(queue.device));
  return GS_TRACED(queue, gs_moving("memset", size), fill(queue, to, value, element_size, size));
}

#define XYZ(size) (size)[0], (size)[1], (size)[2]

static CUresult launch(CUstream stream, const gs_kernel_call *call) {
  if (call->cooperative)
    return gs_driver.cuLaunchCooperativeKernel(call->function, XYZ(call->grid), XYZ(call->block),
                                               call->shared_bytes, stream, call->parameters);
  if (call->attribute_count == 0)
    return gs_driver.cuLaunchKernel(call->function, XYZ(call->grid), XYZ(call->block),
                                    call->shared_bytes, stream, call->parameters, call->extra);
  CUlaunchConfig configuration = {XYZ(call->grid), XYZ(call->block), call->shared_bytes,
                                  stream,          call->attributes, call->attribute_count};
  return gs_driver.cuLaunchKernelEx(&configuration, call->function, call->parameters, call->extra);
}

void gs_expect(int device, const gs_box *boxes) {
  if (boxes && gs_driver.expect)
    gs_driver.expect(boxes, arrlenu(boxes), gs_device_shift(device));
}

CUresult gs_queue_launch(gs_queue queue, const gs_kernel_call *call) {
  GS_TRY(gs_device_use(queue.device));
  gs_expect(queue.device, call->expected);
  if (!gs_report.is_observed)
    return launch(queue.stream, call);
  gs_timeline_begin_kernel(queue, call);
  return gs_timeline_end(launch(queue.stream, call));
}
