// How much memory gridsplit may take: on each device, on all together, and on the host.
#pragma once

#include "runtime/device/devices.h"

typedef struct gs_capacities {
  uint64_t of[GS_MAX_DEVICES]; ///< Of an open device.
  uint64_t combined;           ///< Of all devices, open or not.
  uint64_t combined_total;     ///< The same with what others have taken, for the program to see.
  uint64_t host;
  int overdrafts; ///< While there are any, the host may take more than its share.
} gs_capacities;

extern gs_capacities gs_capacity;

/// Granules and bytes in transit take more room than allocations are charged for. So a call that
/// must not fail for that is repeated with no limit on the host. It must be safe to repeat.
#define GS_INSIST(call)                                                                            \
  ({                                                                                               \
    CUresult insisted = (call);                                                                    \
    if (insisted == CUDA_ERROR_OUT_OF_MEMORY) {                                                    \
      gs_capacity.overdrafts++;                                                                    \
      insisted = (call);                                                                           \
      gs_capacity.overdrafts--;                                                                    \
    }                                                                                              \
    insisted;                                                                                      \
  })

/// Call once the devices are known; and then for each as it opens, with its context current.
CUresult gs_capacity_survey(const gs_settings *settings);
CUresult gs_capacity_measure(int device);

/// The device has been left out, and those after it have moved up.
void gs_capacity_forget(int device);

/// The driver has refused more, though gridsplit holds only `bytes`: someone else has the rest.
void gs_capacity_exhausted(int device, uint64_t bytes);

/// The most that the program may have allocated at once.
uint64_t gs_capacity_for_allocations(void);

/// What a device keeps to once memory is short, which leaves the driver some room.
uint64_t gs_capacity_when_crowded(int device);
