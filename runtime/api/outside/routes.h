// Where the calls go that the runtime does not implement, and what must happen first.
#pragma once

#include "runtime/api/outside/trampoline.h"
#include "runtime/device/driver.h"

gs_route gs_route_driver_call(gs_slot *slot, void *const *arguments);
gs_route gs_route_runtime_call(gs_slot *slot, void *const *arguments);

/// Into a library such as cuBLAS, at slot->target.
gs_route gs_route_library_call(gs_slot *slot, void *const *arguments);

/// dlopen and dlsym, which can hand the program a way round the runtime.
gs_route gs_route_loader_call(gs_slot *slot, void *const *arguments);

/// A function of NVIDIA's runtime library, under a hold that gs_route_return ends.
CUresult gs_hold_for_runtime_call(const char *name, void **function);
