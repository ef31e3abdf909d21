// What an emulated device says about itself. It has an SM for each unit of speed.
#include "runtime/emulator/context.h"
#include "runtime/emulator/image.h"
#include "support/array.h"

#include <math.h>
#include <stdio.h>

#define ATTRIBUTE(name) [CU_DEVICE_ATTRIBUTE_##name]
static const int attributes[CU_DEVICE_ATTRIBUTE_MAX] = {
    ATTRIBUTE(MAX_THREADS_PER_BLOCK) = EMU_MAX_THREADS,
    ATTRIBUTE(MAX_BLOCK_DIM_X) = EMU_MAX_THREADS,
    ATTRIBUTE(MAX_BLOCK_DIM_Y) = EMU_MAX_THREADS,
    ATTRIBUTE(MAX_BLOCK_DIM_Z) = 64,
    ATTRIBUTE(MAX_GRID_DIM_X) = INT32_MAX,
    ATTRIBUTE(MAX_GRID_DIM_Y) = UINT16_MAX,
    ATTRIBUTE(MAX_GRID_DIM_Z) = UINT16_MAX,
    ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK) = EMU_DEFAULT_SHARED_BYTES,
    ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) = GS_IMAGE_SHARED_BYTES,
    ATTRIBUTE(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) = GS_IMAGE_SHARED_BYTES,
    ATTRIBUTE(TOTAL_CONSTANT_MEMORY) = 65536,
    ATTRIBUTE(WARP_SIZE) = 32,
    ATTRIBUTE(MAX_PITCH) = INT32_MAX,
    ATTRIBUTE(MAX_REGISTERS_PER_BLOCK) = 65536,
    ATTRIBUTE(MAX_REGISTERS_PER_MULTIPROCESSOR) = 65536,
    ATTRIBUTE(CLOCK_RATE) = 1000000,

    ATTRIBUTE(MAX_THREADS_PER_MULTIPROCESSOR) = 2048,
    ATTRIBUTE(MAX_BLOCKS_PER_MULTIPROCESSOR) = 32,
    ATTRIBUTE(TEXTURE_ALIGNMENT) = 512,
    ATTRIBUTE(TEXTURE_PITCH_ALIGNMENT) = 32,
    ATTRIBUTE(MEMORY_CLOCK_RATE) = 1000000,
    ATTRIBUTE(GLOBAL_MEMORY_BUS_WIDTH) = 64,
    ATTRIBUTE(MEMORY_POOLS_SUPPORTED) = 1,
    ATTRIBUTE(HOST_REGISTER_SUPPORTED) = 1,
    ATTRIBUTE(CAN_MAP_HOST_MEMORY) = 1,
    ATTRIBUTE(CONCURRENT_KERNELS) = 1,
    ATTRIBUTE(ASYNC_ENGINE_COUNT) = 2,
    ATTRIBUTE(UNIFIED_ADDRESSING) = 1,
    ATTRIBUTE(MANAGED_MEMORY) = 1,
    ATTRIBUTE(VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED) = 1,
};

int emu_attribute(CUdevice_attribute attribute) {
  return attributes[attribute];
}

CUresult cuDriverGetVersion(int *version) {
  EMU_REQUIRE(version, INVALID_VALUE);
  *version = CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
  EMU_ENTER_OR(UNKNOWN);
  EMU_REQUIRE(count, INVALID_VALUE);
  *count = EMU_DEVICES;
  return CUDA_SUCCESS;
}

static CUresult check_query(CUdevice device, const void *answer) {
  EMU_ENTER_OR(UNKNOWN);
  EMU_REQUIRE(emu_is_device(device), INVALID_DEVICE);
  return answer ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  EMU_TRY(check_query(ordinal, device));
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  EMU_TRY(check_query(device, size > 0 ? name : NULL));
  snprintf(name, size, "emulated device");
  return CUDA_SUCCESS;
}

static int attribute_of(CUdevice device, CUdevice_attribute attribute) {
  switch (attribute) {
  // All look like the first, so that the runtime must measure the difference.
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
    return (int)ceil(emu_options.speeds[0]);
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    return emu_options.architectures[device] / 10;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    return emu_options.architectures[device] % 10;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
    return emu_options.busy >> device & 1 ? CU_COMPUTEMODE_EXCLUSIVE_PROCESS
                                          : CU_COMPUTEMODE_DEFAULT;
  default:
    return attributes[attribute];
  }
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  EMU_TRY(check_query(device, value));
  EMU_REQUIRE(attribute > 0 && attribute < GS_COUNT(attributes), INVALID_VALUE);
  *value = attribute_of(device, attribute);
  return CUDA_SUCCESS;
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device) {
  EMU_TRY(cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  return cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) {
  EMU_TRY(check_query(device, bytes));
  *bytes = emu_options.memory;
  return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer) {
  EMU_TRY(check_query(device, can));
  EMU_TRY(check_query(peer, can));
  *can = emu_are_linked(device, peer);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetP2PAttribute(int *value, CUdevice_P2PAttribute attribute, CUdevice device,
                                 CUdevice peer) {
  EMU_TRY(cuDeviceCanAccessPeer(value, device, peer));
  EMU_REQUIRE(device != peer, INVALID_DEVICE);
  EMU_REQUIRE(attribute == CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED, NOT_SUPPORTED);
  *value = *value && emu_links_carry_atomics();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
  EMU_TRY(check_query(device, uuid));
  *uuid = (CUuuid){{(char)device}};
  return CUDA_SUCCESS;
}
