// A kernel launch, as the program calls it: checked, and then put off or dispatched.
#pragma once

#include "runtime/device/queue.h"

CUresult gs_api_launch(CUstream handle, const gs_kernel_call *call);
CUresult gs_api_launch_with(CUstream default_stream, const CUlaunchConfig *given,
                            CUfunction function, void **parameters, void **extra);
