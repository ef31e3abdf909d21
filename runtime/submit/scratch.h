// Device memory that one launch needs for itself. Hazards keep the next one off it until then.
#pragma once

#include "runtime/submit/hazards.h"

/// Lets the next launch have all of it.
void gs_scratch_rewind(void);

/// Where the first bytes that a launch takes will be.
CUdeviceptr gs_scratch_start(void);

/// Gives `size` backed bytes on the device, as a use that writes.
CUresult gs_scratch_take(int device, size_t size, gs_use *use);

/// Waits, on the host, until no command uses any on the device.
void gs_scratch_finish(int device);

void gs_scratch_close(void);
