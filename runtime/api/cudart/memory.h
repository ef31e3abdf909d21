// The runtime API's memory calls, in the core's terms. Stream handles are resolved: none is 0.
#pragma once

#include "runtime/device/devices.h"

#include <driver_types.h>

/// Where and how a copy or a memset runs.
typedef struct gs_order {
  CUstream stream;
  bool blocking;
} gs_order;

CUresult gs_cudart_copy(gs_order order, void *to, const void *from, size_t size,
                        enum cudaMemcpyKind kind);
CUresult gs_cudart_copy_symbol(gs_order order, bool to_symbol, const void *symbol,
                               const void *other, size_t size, size_t offset,
                               enum cudaMemcpyKind kind);
CUresult gs_cudart_copy_2d(gs_order order, void *to, size_t to_pitch, const void *from,
                           size_t from_pitch, size_t width, size_t height,
                           enum cudaMemcpyKind kind);
CUresult gs_cudart_copy_3d(gs_order order, const struct cudaMemcpy3DParms *copy);
CUresult gs_cudart_fill(gs_order order, struct cudaPitchedPtr to, int value,
                        struct cudaExtent extent);
CUresult gs_cudart_alloc_3d(struct cudaPitchedPtr *result, struct cudaExtent extent);
CUresult gs_cudart_alloc_pitched(void **address, size_t *pitch, size_t width, size_t rows);
CUresult gs_cudart_pointer_attributes(struct cudaPointerAttributes *attributes,
                                      const void *pointer);

/// The runtime API allocates nothing for a size of 0, where the driver fails.
CUresult gs_cudart_alloc_nothing(void **address);

static inline CUmemLocation gs_cudart_location(struct cudaMemLocation where) {
  bool is_ours =
      where.type == cudaMemLocationTypeDevice && where.id >= 0 && where.id < gs_devices_gpu_count();
  return (CUmemLocation){(CUmemLocationType)where.type,
                         is_ours ? gs_devices.at[where.id].gpu : where.id};
}
