// The kernels and variables that a program's objects register, by their addresses on the host.
// An object's code is loaded into a context when that first needs it.
#pragma once

#include "runtime/device/driver.h"

void **gs_register_code(const void *wrapper);
void gs_unregister_code(void **handle);
void gs_register_symbol(void **handle, const void *host, const char *name, bool is_kernel);
/// nvcc reaches a managed variable through `*pointer`, which gs_load_managed sets.
void gs_register_managed(void **handle, void **pointer, const char *name);
CUresult gs_load_managed(void **handle);

/// `host` may also be a function that this has returned.
CUresult gs_find_kernel(const void *host, CUfunction *function);
/// Either result may be NULL.
CUresult gs_find_variable(const void *host, CUdeviceptr *address, size_t *size);

/// The reverse of gs_find_kernel.
const void *gs_host_address_of(CUfunction function);
