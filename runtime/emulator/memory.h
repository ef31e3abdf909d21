// The emulator's address space.
//
// A device address is a host address with a tag bit that makes the CPU fault on it, so that only
// the emulator can follow it. Pinned and managed memory have plain addresses.
#pragma once

#include "runtime/emulator/context.h"

#define EMU_TAG ((CUdeviceptr)1 << 55)
enum { EMU_POISON = 0xDB, EMU_HOST = -1 };

typedef enum emu_kind {
  EMU_MAPPING,
  EMU_ALLOCATION,
  EMU_HEAP,
  EMU_VARIABLE,
  EMU_MANAGED,
  EMU_PINNED,
  EMU_REGISTERED
} emu_kind;

typedef struct emu_region {
  CUdeviceptr begin, end;
  emu_kind kind;
  int device;      ///< EMU_HOST for a mapping of host memory.
  uint64_t rights; ///< Of a mapping: a bit for each device that has been granted access.
} emu_region;

static inline void *emu_host_address(CUdeviceptr address) {
  return (void *)(address & ~EMU_TAG);
}

static inline bool emu_is_on_device(const emu_region *region) {
  return region->kind <= EMU_VARIABLE && region->device != EMU_HOST;
}

/// Valid until the next change to the address space. NULL for pageable or unmapped memory.
emu_region *emu_region_at(CUdeviceptr address);
bool emu_region_is_vacant(CUdeviceptr begin, CUdeviceptr end);
void emu_region_add(emu_region region);
void emu_region_remove(CUdeviceptr begin);

/// Of a mapped address.
uint64_t emu_offset_in_reservation(CUdeviceptr address);

bool emu_may_access(const emu_region *region, int device);
/// Whether it is another device's memory.
bool emu_is_remote(const emu_region *region, int device);

/// Whether `device` can copy or set these bytes. They may span adjacent mappings.
bool emu_may_transfer(CUdeviceptr address, size_t size, int device);

/// Makes the bytes usable, and poisons them.
bool emu_commit(CUdeviceptr address, size_t size);
CUresult emu_charge(int device, size_t size);

void emu_memory_reset(const emu_context *context);
