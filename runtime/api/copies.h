// Copies and memsets. A `blocking` call returns only when host memory is no longer in use.
#pragma once

#include "runtime/device/driver.h"

typedef enum gs_direction { GS_INFERRED, GS_UPLOAD, GS_DOWNLOAD, GS_ON_DEVICE } gs_direction;

typedef struct gs_fill {
  CUdeviceptr address;
  unsigned value;
  int element_size;
  size_t count; ///< Of elements in a row.
  size_t rows;
  size_t pitch;
} gs_fill;

CUresult gs_api_copy(CUstream handle, bool blocking, gs_direction direction, CUdeviceptr to,
                     CUdeviceptr from, size_t size);
CUresult gs_api_copy_2d(CUstream handle, bool blocking, const CUDA_MEMCPY2D *copy);
CUresult gs_api_copy_3d(CUstream handle, bool blocking, const CUDA_MEMCPY3D *copy);
CUresult gs_api_fill(CUstream handle, bool blocking, gs_fill fill);

void gs_copies_close(void);
