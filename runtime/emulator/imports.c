// Special registers, barriers and faults.
#include "runtime/emulator/imports.h"

#include "runtime/emulator/grid.h"
#include "runtime/emulator/memory.h"
#include "runtime/emulator/watch.h"
#include "support/array.h"

#include <string.h>

#define READERS(name, source)                                                                      \
  static uint32_t name##_x(void) {                                                                 \
    return (source)[0];                                                                            \
  }                                                                                                \
  static uint32_t name##_y(void) {                                                                 \
    return (source)[1];                                                                            \
  }                                                                                                \
  static uint32_t name##_z(void) {                                                                 \
    return (source)[2];                                                                            \
  }

READERS(tid, emu_running.thread)
READERS(ntid, emu_running.launch->block)
READERS(ctaid, emu_running.block)
READERS(nctaid, emu_running.launch->grid)

static uint32_t zero(void) {
  return 0;
}

// A kernel that waits for some cycles to pass must see them pass.
static uint64_t cycles(void) {
  static uint64_t count;
  return count += 1000;
}

static bool is_global(uint64_t address) {
  return address & EMU_TAG || emu_region_at(address);
}

static bool is_local(uint64_t address) {
  return emu_is_on_stack(address);
}

static bool is_shared(uint64_t address) {
  const gs_image *image = emu_running.launch->function->module->image;
  for (const gs_image_variable *variable = image->variables;
       variable < image->variables + image->variable_count; variable++)
    if (variable->kind == GS_IMAGE_SHARED && address - (uint64_t)variable->address < variable->size)
      return true;
  return false;
}

// Threads run one at a time, so memory is always in order.
static void fence(void) {}

static void trap(void) {
  emu_fault(CUDA_ERROR_LAUNCH_FAILED);
}

static uint32_t barrier_count(uint32_t barrier, bool vote) {
  (void)barrier;
  return emu_barrier_count(vote);
}

static bool barrier_any(uint32_t barrier, bool vote) {
  return barrier_count(barrier, vote) > 0;
}

static bool barrier_all(uint32_t barrier, bool vote) {
  return barrier_count(barrier, !vote) == 0;
}

#define AXES(name)                                                                                 \
  EMU_REGISTER(#name ".x", name##_x), EMU_REGISTER(#name ".y", name##_y),                          \
      EMU_REGISTER(#name ".z", name##_z)

static const emu_import control[] = {
    {GS_IMPORT_ACCESS, emu_access, false},
    AXES(tid),
    AXES(ntid),
    AXES(ctaid),
    AXES(nctaid),
    EMU_REGISTER("smid", zero),
    EMU_REGISTER("clock", cycles),
    EMU_REGISTER("clock64", cycles),
    EMU_REGISTER("globaltimer", cycles),
    {GS_IMPORT_YIELD, emu_yield, true},
    {"llvm.nvvm.nanosleep", emu_yield, true},
    {"llvm.nvvm.isspacep.global", is_global, false},
    {"llvm.nvvm.isspacep.local", is_local, false},
    {"llvm.nvvm.isspacep.shared", is_shared, false},
    {"llvm.nvvm.barrier.cta.sync.aligned.all", emu_barrier, true},
    {"llvm.nvvm.barrier.cta.sync.all", emu_barrier, true},
    {"llvm.nvvm.barrier.cta.red.popc.aligned.all", barrier_count, true},
    {"llvm.nvvm.barrier.cta.red.or.aligned.all", barrier_any, true},
    {"llvm.nvvm.barrier.cta.red.and.aligned.all", barrier_all, true},
    {"llvm.nvvm.membar.cta", fence, false},
    {"llvm.nvvm.membar.gl", fence, false},
    {"llvm.nvvm.membar.sys", fence, false},
    {"llvm.trap", trap, false},
    {"the inline assembly 'trap;'", trap, false},
    {"the inline assembly 'exit;'", emu_exit, true},
    {"llvm.nvvm.exit", emu_exit, true},
    {0},
};

/// An instruction's flush-to-zero form counts as the instruction.
static bool is_named(const char *known, const char *name) {
  const char *flush = strstr(name, ".ftz");
  size_t before = flush ? (size_t)(flush - name) : strlen(name);
  return strncmp(known, name, before) == 0 &&
         strcmp(known + before, flush ? flush + strlen(".ftz") : "") == 0;
}

static const emu_import *find_in(const emu_import *table, const char *name) {
  while (table->name && !is_named(table->name, name))
    table++;
  return table->name ? table : NULL;
}

// Only when it is reached: many kernels have such a thing on a path that they never take.
static void refuse(void) {
  const gs_image_kernel *code = emu_running.launch->function->code;
  for (uint64_t i = 0; i < code->import_count; i++)
    if (*code->imports[i].slot == (void *)refuse)
      gs_warn("%s uses %s, which the emulator cannot run", code->name, code->imports[i].name);
  emu_fault(CUDA_ERROR_ILLEGAL_INSTRUCTION);
}

const emu_import *emu_import_find(const char *name) {
  static const emu_import missing = {"", refuse, false};
  const emu_import *const tables[] = {control, emu_arithmetic, emu_warp_operations,
                                      emu_device_library},
                          *import = NULL;
  for (size_t i = 0; !import && i < GS_COUNT(tables); i++)
    import = find_in(tables[i], name);
  return import ? import : &missing;
}
