// What the runtime API says about devices, versions and errors.
#pragma once

#include "runtime/device/driver.h"

#include <driver_types.h>

CUresult gs_cudart_properties(struct cudaDeviceProp *properties, int ordinal);
CUresult gs_cudart_attribute(int *value, enum cudaDeviceAttr attribute, int ordinal);
CUresult gs_cudart_can_access_peer(int *can, int ordinal, int peer);
CUresult gs_cudart_device_flags(unsigned *flags);

/// Gives `value` to a caller that passed somewhere to put it.
CUresult gs_cudart_answer(int *result, int value);

const char *gs_cudart_error_name(cudaError_t error);
const char *gs_cudart_error_text(cudaError_t error);

CUresult gs_cudart_device_count(int *count);
