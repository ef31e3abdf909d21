// The C library that kernels can call: printf, assert, malloc and free.
#include "runtime/emulator/grid.h"
#include "runtime/emulator/imports.h"
#include "runtime/emulator/memory.h"
#include "support/array.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// The arguments lie in a buffer, each aligned to its size.
static uint64_t next_argument(const char **arguments, size_t size) {
  uint64_t value = 0;
  *arguments = (const char *)GS_ROUND_UP((uintptr_t)*arguments, size);
  memcpy(&value, *arguments, size);
  *arguments += size;
  return value;
}

/// Prints the conversion at `*format`, which starts after its percent sign.
static void print_conversion(const char **format, const char **arguments) {
  char specification[96] = "%";
  size_t length = 1;
  for (;
       **format && strchr("-+ #0123456789.*hljzt", **format) && length < sizeof specification - 16;
       ++*format)
    length += **format == '*'
                  ? sprintf(specification + length, "%d", (int)next_argument(arguments, 4))
                  : sprintf(specification + length, "%c", **format);
  char kind = specification[length] = **format;
  *format += kind != '\0';
  bool is_wide = strpbrk(specification, "ljzt") || kind == 'p';
  if (kind && strchr("aAeEfFgG", kind)) {
    uint64_t bits = next_argument(arguments, 8);
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    printf(specification, value);
  } else if (kind == 's') {
    printf(specification, emu_host_address(next_argument(arguments, 8)));
  } else if (kind && strchr("cdiouxXp", kind)) {
    printf(specification, next_argument(arguments, is_wide ? 8 : 4));
  } else {
    fputs(kind == '%' ? "%" : specification, stdout);
  }
}

static int print(const char *format, const char *arguments) {
  int conversions = 0;
  for (format = emu_host_address((CUdeviceptr)format); *format;) {
    if (*format++ != '%') {
      putchar(format[-1]);
      continue;
    }
    conversions += *format != '%';
    print_conversion(&format, &arguments);
  }
  return conversions;
}

static void fail_assertion(const char *condition, const char *file, unsigned line,
                           const char *function) {
  const uint32_t *block = emu_running.block, *thread = emu_running.thread;
  fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file,
          line, function, block[0], block[1], block[2], thread[0], thread[1], thread[2], condition);
  emu_fault(CUDA_ERROR_ASSERT);
}

static CUdeviceptr allocate(size_t size) {
  void *memory = size && size <= emu_options.memory ? malloc(size) : NULL;
  if (!memory)
    return 0;
  CUdeviceptr address = (CUdeviceptr)memset(memory, EMU_POISON, size) | EMU_TAG;
  emu_region_add((emu_region){address, address + size, EMU_HEAP,
                              emu_running.launch->function->module->context->device, 0});
  return address;
}

static void release(CUdeviceptr address) {
  const emu_region *region = emu_region_at(address);
  if (address && (!region || region->kind != EMU_HEAP || region->begin != address))
    emu_fault(CUDA_ERROR_ILLEGAL_ADDRESS);
  if (address)
    emu_region_remove(address);
  free(emu_host_address(address));
}

const emu_import emu_device_library[] = {
    {"vprintf", print, false},
    {"__assertfail", fail_assertion, false},
    {"malloc", allocate, false},
    {"free", release, false},
    {0},
};
