// Green contexts of one GPU, standing in for several GPUs.
#pragma once

#include "runtime/device/driver.h"

/// Divides the GPU's SMs into `count` slices of these `sizes`.
CUresult gs_slices_cut(CUdevice gpu, int count, const int *sizes, gs_message *error);

CUresult gs_slices_open(int index, CUdevice gpu, CUgreenCtx *slice, CUcontext *context);
