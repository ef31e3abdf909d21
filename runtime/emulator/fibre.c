#include "runtime/emulator/fibre.h"

#include "runtime/emulator/context.h"

#include <sys/mman.h>
#include <ucontext.h>

// ASan has to know which stack is in use.
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define ANNOUNCE_SWITCH(stack) __sanitizer_start_switch_fiber(NULL, (stack).ss_sp, (stack).ss_size)
#define CONFIRM_SWITCH(left)                                                                       \
  __sanitizer_finish_switch_fiber(NULL, (const void **)&(left).ss_sp, &(left).ss_size)
#else
#define ANNOUNCE_SWITCH(stack) (void)(stack)
#define CONFIRM_SWITCH(left) (void)(left)
#endif

// For frames that are abandoned, which would pile up in the sanitizers' records of the stack.
#define UNWATCHED __attribute__((no_sanitize("address", "thread")))

// A GPU thread can have 512 KiB of local memory. Pages that are not touched cost nothing.
enum { STACK_BYTES = 640 * 1024, GUARD_BYTES = 4096 };
static const size_t all_stack_bytes = (size_t)EMU_MAX_THREADS * STACK_BYTES;

static char *stacks;
static ucontext_t contexts[EMU_MAX_THREADS], scheduler;
static void (*bodies[EMU_MAX_THREADS])(void);
static stack_t schedulers_stack, last_stack;
static uint32_t running;

static stack_t stack_of(uint32_t index) {
  return (stack_t){.ss_sp = stacks + (size_t)index * STACK_BYTES + GUARD_BYTES,
                   .ss_size = STACK_BYTES - GUARD_BYTES};
}

bool emu_fibres_open(void) {
  if (stacks)
    return true;
  void *memory = mmap(NULL, all_stack_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED)
    return false;
  stacks = memory;
  madvise(stacks, all_stack_bytes, MADV_NOHUGEPAGE);
  for (size_t index = 0; index < EMU_MAX_THREADS; index++)
    mprotect(stacks + index * STACK_BYTES, GUARD_BYTES, PROT_NONE);
  return true;
}

UNWATCHED static void begin(void) {
  CONFIRM_SWITCH(schedulers_stack);
  bodies[running]();
  emu_fibre_leave();
}

void emu_fibre_prepare(uint32_t index, void (*body)(void)) {
  ucontext_t *context = &contexts[index];
  getcontext(context);
  context->uc_stack = stack_of(index);
  makecontext(context, begin, 0);
  // Or else ASan would clear its record of the whole stack at every switch.
  context->uc_stack = (stack_t){0};
  bodies[index] = body;
}

void emu_fibre_enter(uint32_t index) {
  ANNOUNCE_SWITCH(stack_of(index));
  swapcontext(&scheduler, &contexts[running = index]);
  CONFIRM_SWITCH(last_stack);
}

UNWATCHED void emu_fibre_leave(void) {
  ANNOUNCE_SWITCH(schedulers_stack);
  swapcontext(&contexts[running], &scheduler);
  CONFIRM_SWITCH(schedulers_stack);
}

bool emu_is_on_stack(uint64_t address) {
  return address - (uint64_t)stacks < all_stack_bytes;
}
