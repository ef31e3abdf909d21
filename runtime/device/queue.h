// Work on one stream of one device. Addresses in the window are the program's.
#pragma once

#include "runtime/device/devices.h"

typedef struct gs_queue {
  int device;
  CUstream stream;
} gs_queue;

/// A new stream of queue->device. A `blocking` one is ordered with the legacy stream.
CUresult gs_queue_create(gs_queue *queue, bool blocking);
void gs_queue_destroy(gs_queue queue);
CUresult gs_queue_is_blocking(gs_queue queue, bool *blocking);
bool gs_queue_is_capturing(gs_queue queue);
CUresult gs_queue_synchronize(gs_queue queue);
CUresult gs_queue_query(gs_queue queue);

/// One end of a copy.
typedef struct gs_place {
  int device;
  CUdeviceptr address;
  const gs_box *layout; ///< NULL if the bytes follow each other.
} gs_place;

static inline CUdeviceptr gs_place_address(gs_place place) {
  return gs_device_address(place.device, place.address);
}

CUresult gs_queue_upload(gs_queue queue, CUdeviceptr to, const void *from, size_t size);
CUresult gs_queue_download(gs_queue queue, void *to, CUdeviceptr from, size_t size);

/// Whether gs_queue_copy_with_host takes this layout, which has gaps.
bool gs_queue_can_copy_with_host(const gs_box *layout);
/// Both ends have the layout.
CUresult gs_queue_copy_with_host(gs_queue queue, CUdeviceptr address, void *host, bool uploads,
                                 const gs_box *layout);

/// Pulls from `source`, which is the queue's device or one with a working link to it.
CUresult gs_queue_copy(gs_queue queue, CUdeviceptr to, int source, CUdeviceptr from, size_t size);
CUresult gs_queue_fill(gs_queue queue, CUdeviceptr to, unsigned value, int element_size,
                       size_t size);

typedef struct gs_kernel_call {
  CUfunction function;
  uint32_t grid[3];
  uint32_t block[3];
  unsigned shared_bytes;
  void **parameters;
  void **extra;
  bool cooperative;
  CUlaunchAttribute *attributes;
  unsigned attribute_count;
  const gs_box *expected; ///< An stb_ds array for the emulator to check; or NULL.
} gs_kernel_call;

CUresult gs_queue_launch(gs_queue queue, const gs_kernel_call *call);
/// Tells the emulator the footprint of the next launch or graph node, if it checks footprints.
void gs_expect(int device, const gs_box *boxes);
