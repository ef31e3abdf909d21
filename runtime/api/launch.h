// A kernel launch, from the program's call to its parts on the devices.
#pragma once

#include "runtime/device/queue.h"

CUresult gs_api_launch(CUstream handle, const gs_kernel_call *call);
CUresult gs_api_launch_with(CUstream default_stream, const CUlaunchConfig *given,
                            CUfunction function, void **parameters, void **extra);
