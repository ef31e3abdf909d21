// What the runtime API keeps for each host thread: its device, its context and its last error.
#pragma once

#include "runtime/device/driver.h"

#include <driver_types.h>

/// Initialises CUDA and gives the thread its device's context, unless it has one.
CUresult gs_thread_bind(void);

/// Notes an error as the thread's last, and returns it in the runtime API's terms.
cudaError_t gs_thread_result(CUresult result);
/// NVIDIA's runtime is about to be called, and may then hold an error of its own.
void gs_thread_note_nvidia_call(void);
cudaError_t gs_thread_last_error(bool clears);

/// The primary context of one of the program's devices. It stays retained.
CUresult gs_primary_context(int ordinal, CUcontext *context);
CUresult gs_thread_set_device(int ordinal);
CUresult gs_thread_get_device(int *ordinal);
/// The driver's handle for the thread's device.
CUdevice gs_thread_gpu(void);
CUresult gs_thread_reset_device(void);

/// Grows whenever a context is destroyed, with its modules.
uint64_t gs_context_generation(void);
