#include "runtime/api/cudart/memory.h"

#include "runtime/api/allocation.h"
#include "runtime/api/copies.h"
#include "runtime/api/cudart/registry.h"
#include "runtime/api/outside/routes.h"
#include "runtime/api/session.h"
#include "runtime/api/streams.h"

#define IN_ORDER(order, call) GS_LOCKED(STREAM, GS_IN_ORDER((order).stream, call))

static CUresult check_kind(enum cudaMemcpyKind kind) {
  return kind <= cudaMemcpyDefault ? CUDA_SUCCESS : (CUresult)cudaErrorInvalidMemcpyDirection;
}

CUresult gs_cudart_copy(gs_order order, void *to, const void *from, size_t size,
                        enum cudaMemcpyKind kind) {
  static const gs_direction directions[] = {[cudaMemcpyHostToHost] = GS_INFERRED,
                                            [cudaMemcpyHostToDevice] = GS_UPLOAD,
                                            [cudaMemcpyDeviceToHost] = GS_DOWNLOAD,
                                            [cudaMemcpyDeviceToDevice] = GS_ON_DEVICE,
                                            [cudaMemcpyDefault] = GS_INFERRED};
  GS_TRY(check_kind(kind));
  return IN_ORDER(order, gs_api_copy(order.stream, order.blocking, directions[kind],
                                     (CUdeviceptr)to, (CUdeviceptr)from, size));
}

CUresult gs_cudart_copy_symbol(gs_order order, bool to_symbol, const void *symbol,
                               const void *other, size_t size, size_t offset,
                               enum cudaMemcpyKind kind) {
  CUdeviceptr address = 0;
  size_t extent = 0;
  GS_TRY(gs_find_variable(symbol, &address, &extent));
  if (offset > extent || size > extent - offset)
    return CUDA_ERROR_INVALID_VALUE;
  if (kind == cudaMemcpyHostToHost ||
      kind == (to_symbol ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice))
    return (CUresult)cudaErrorInvalidMemcpyDirection;
  void *place = (void *)(address + offset);
  return gs_cudart_copy(order, to_symbol ? place : (void *)other, to_symbol ? other : place, size,
                        kind);
}

static CUmemorytype type_of(enum cudaMemcpyKind kind, enum cudaMemcpyKind with_host_here) {
  if (kind == cudaMemcpyDefault)
    return CU_MEMORYTYPE_UNIFIED;
  return kind == cudaMemcpyHostToHost || kind == with_host_here ? CU_MEMORYTYPE_HOST
                                                                : CU_MEMORYTYPE_DEVICE;
}

#define SIDE(side, pointer, pitch, kind, with_host_here)                                           \
  .side##MemoryType = type_of(kind, with_host_here), .side##Host = (void *)(pointer),              \
  .side##Device = (CUdeviceptr)(pointer), .side##Pitch = (pitch)

CUresult gs_cudart_copy_2d(gs_order order, void *to, size_t to_pitch, const void *from,
                           size_t from_pitch, size_t width, size_t height,
                           enum cudaMemcpyKind kind) {
  GS_TRY(check_kind(kind));
  if (height > 1 && (width > to_pitch || width > from_pitch))
    return (CUresult)cudaErrorInvalidPitchValue;
  if (height == 1 || (width == to_pitch && width == from_pitch))
    return gs_cudart_copy(order, to, from, width * height, kind);
  CUDA_MEMCPY2D copy = {SIDE(dst, to, to_pitch, kind, cudaMemcpyDeviceToHost),
                        SIDE(src, from, from_pitch, kind, cudaMemcpyHostToDevice),
                        .WidthInBytes = width, .Height = height};
  return IN_ORDER(order, gs_api_copy_2d(order.stream, order.blocking, &copy));
}

/// Arrays are NVIDIA's runtime's, which also knows the size of their elements.
static CUresult copy_with_array(gs_order order, const struct cudaMemcpy3DParms *copy) {
  static void *function;
  GS_TRY(gs_hold_for_runtime_call("cudaMemcpy3DAsync", &function));
  CUresult result = ((CUresult (*)(const void *, CUstream))function)(copy, order.stream);
  gs_route_return();
  return result == CUDA_SUCCESS && order.blocking ? cuStreamSynchronize(order.stream) : result;
}

CUresult gs_cudart_copy_3d(gs_order order, const struct cudaMemcpy3DParms *given) {
  GS_TRY(given ? check_kind(given->kind) : CUDA_ERROR_INVALID_VALUE);
  if (given->srcArray || given->dstArray)
    return copy_with_array(order, given);
  CUDA_MEMCPY3D copy = {
      SIDE(dst, given->dstPtr.ptr, given->dstPtr.pitch, given->kind, cudaMemcpyDeviceToHost),
      SIDE(src, given->srcPtr.ptr, given->srcPtr.pitch, given->kind, cudaMemcpyHostToDevice),
      .dstXInBytes = given->dstPos.x,
      .dstY = given->dstPos.y,
      .dstZ = given->dstPos.z,
      .dstHeight = given->dstPtr.ysize,
      .srcXInBytes = given->srcPos.x,
      .srcY = given->srcPos.y,
      .srcZ = given->srcPos.z,
      .srcHeight = given->srcPtr.ysize,
      .WidthInBytes = given->extent.width,
      .Height = given->extent.height,
      .Depth = given->extent.depth};
  return IN_ORDER(order, gs_api_copy_3d(order.stream, order.blocking, &copy));
}

CUresult gs_cudart_fill(gs_order order, struct cudaPitchedPtr to, int value,
                        struct cudaExtent extent) {
  if (extent.depth > 1 && extent.height == to.ysize)
    extent = (struct cudaExtent){extent.width, extent.height * extent.depth, 1};
  for (size_t z = 0; z < extent.depth; z++) {
    gs_fill layer = {(CUdeviceptr)to.ptr + z * to.ysize * to.pitch,
                     (unsigned char)value,
                     1,
                     extent.width,
                     extent.height,
                     to.pitch};
    GS_TRY(IN_ORDER(order, gs_api_fill(order.stream, order.blocking, layer)));
  }
  return CUDA_SUCCESS;
}

CUresult gs_cudart_alloc_nothing(void **address) {
  if (!address)
    return CUDA_ERROR_INVALID_VALUE;
  *address = NULL;
  return CUDA_SUCCESS;
}

CUresult gs_cudart_alloc_pitched(void **address, size_t *pitch, size_t width, size_t rows) {
  if (pitch && (width == 0 || rows == 0)) {
    *pitch = 0;
    return gs_cudart_alloc_nothing(address);
  }
  return cuMemAllocPitch((CUdeviceptr *)address, pitch, width, rows, sizeof(float));
}

CUresult gs_cudart_alloc_3d(struct cudaPitchedPtr *result, struct cudaExtent extent) {
  size_t rows = 0;
  if (!result || __builtin_mul_overflow(extent.height, extent.depth, &rows))
    return CUDA_ERROR_INVALID_VALUE;
  *result = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
  return gs_cudart_alloc_pitched(&result->ptr, &result->pitch, extent.width, rows);
}

static CUresult describe(struct cudaPointerAttributes *attributes, CUdeviceptr address) {
  *attributes =
      (struct cudaPointerAttributes){.device = cudaInvalidDeviceId, .hostPointer = (void *)address};
  CUmemorytype type = CU_MEMORYTYPE_DEVICE;
  unsigned managed = 0;
  CUdevice gpu = gs_devices.at[0].gpu;
  CUdeviceptr on_device = address;
  if (gs_in_window(address)) {
    if (gs_api_address_range(NULL, NULL, address) != CUDA_SUCCESS)
      return CUDA_SUCCESS;
  } else if (gs_driver.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) ==
             CUDA_SUCCESS) {
    GS_TRY(gs_driver.cuPointerGetAttribute(&managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, address));
    GS_TRY(gs_driver.cuPointerGetAttribute(&gpu, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address));
    gs_driver.cuPointerGetAttribute(&on_device, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address);
  } else {
    return CUDA_SUCCESS;
  }
  attributes->type = managed ? cudaMemoryTypeManaged : (enum cudaMemoryType)type;
  attributes->device = gs_devices_ordinal_of(gpu);
  attributes->devicePointer = (void *)on_device;
  if (attributes->type == cudaMemoryTypeDevice)
    attributes->hostPointer = NULL;
  return CUDA_SUCCESS;
}

CUresult gs_cudart_pointer_attributes(struct cudaPointerAttributes *attributes,
                                      const void *pointer) {
  return attributes ? GS_LOCKED(CONTEXT, describe(attributes, (CUdeviceptr)pointer))
                    : CUDA_ERROR_INVALID_VALUE;
}
