// How much memory gridsplit may take: on each device, on all together, and on the host.
#pragma once

#include "runtime/device/devices.h"

typedef struct gs_capacities {
  uint64_t of[GS_MAX_DEVICES]; ///< Of an open device.
  uint64_t combined;           ///< Of all devices, open or not.
  uint64_t combined_total;     ///< The same with what others have taken, for the program to see.
  uint64_t host;
} gs_capacities;

extern gs_capacities gs_capacity;

/// Call once the devices are known; and then for each as it opens, with its context current.
CUresult gs_capacity_survey(const gs_settings *settings);
CUresult gs_capacity_measure(int device);

/// The driver has refused more, though gridsplit holds only `bytes`: someone else has the rest.
void gs_capacity_exhausted(int device, uint64_t bytes);

/// The most that the program may have allocated at once.
uint64_t gs_capacity_for_allocations(void);

/// What a device keeps to once memory is short, which leaves the driver some room.
uint64_t gs_capacity_when_crowded(int device);
