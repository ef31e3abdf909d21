#include "runtime/emulator/context.h"

#include "runtime/emulator/census.h"
#include "runtime/emulator/extension.h"
#include "runtime/emulator/failure.h"
#include "runtime/emulator/memory.h"
#include "runtime/emulator/module.h"
#include "runtime/emulator/stream.h"

#include <string.h>

enum { DEEPEST_STACK = 64 };

emu_context emu_contexts[EMU_DEVICES];
pthread_mutex_t emu_mutex = PTHREAD_MUTEX_INITIALIZER;

static CUresult init_result = CUDA_ERROR_NOT_INITIALIZED;
static _Thread_local emu_context *stack[DEEPEST_STACK];
static _Thread_local int depth;
static _Thread_local bool forbidden;

CUresult emu_enter(const char *name, CUresult refusal) {
  pthread_mutex_lock(&emu_mutex);
  EMU_TRY(forbidden ? CUDA_ERROR_NOT_PERMITTED : init_result);
  return emu_count_call(name, refusal);
}

void emu_leave(const CUresult *entered) {
  (void)entered;
  pthread_mutex_unlock(&emu_mutex);
}

void emu_forbid_calls(void) {
  forbidden = true;
}

emu_context *emu_current(void) {
  return depth ? stack[depth - 1] : NULL;
}

static bool is_context(const emu_context *context) {
  return (uintptr_t)context - (uintptr_t)emu_contexts < sizeof emu_contexts;
}

CUresult emu_context_state(const emu_context *context) {
  EMU_REQUIRE(is_context(context), INVALID_CONTEXT);
  return context->active ? context->fault : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult emu_current_fault(void) {
  return emu_current() ? emu_current()->fault : CUDA_SUCCESS;
}

static void initialise(void) {
  gs_message error;
  bool is_valid = emu_options_read(&error);
  if (!is_valid)
    gs_warn("%s", error.text);
  init_result = is_valid ? emu_count_call("cuInit", CUDA_ERROR_UNKNOWN) : CUDA_ERROR_INVALID_VALUE;
  for (int device = 0; device < EMU_DEVICES; device++)
    emu_contexts[device].device = device;
}

CUresult cuInit(unsigned flags) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  EMU_REQUIRE(flags == 0, INVALID_VALUE);
  pthread_once(&once, initialise);
  return init_result;
}

bool gridsplit_emulator_checks(void) {
  return emu_options.check || emu_options.record;
}

bool gridsplit_emulator_executes(void) {
  return emu_options.execute;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  EMU_ENTER_OR(OUT_OF_MEMORY);
  EMU_REQUIRE(emu_is_device(device), INVALID_DEVICE);
  EMU_REQUIRE(context, INVALID_VALUE);
  EMU_REQUIRE(!(emu_options.busy >> device & 1), DEVICE_UNAVAILABLE);
  *context = &emu_contexts[device];
  (*context)->references++;
  emu_alive.contexts += !(*context)->active;
  (*context)->active = true;
  return CUDA_SUCCESS;
}

static void reset(emu_context *context) {
  emu_census before = emu_alive;
  emu_streams_reset(context);
  emu_modules_reset(context);
  emu_memory_reset(context);
  emu_census_note_sweep(before);
  emu_alive.contexts -= context->active;
  memset(context->limits, 0, sizeof context->limits);
  for (emu_context *other = emu_contexts; other < emu_contexts + EMU_DEVICES; other++) {
    other->peers &= ~((uint64_t)1 << context->device);
    other->enabled_peers &= ~((uint64_t)1 << context->device);
  }
  context->active = false;
  context->fault = CUDA_SUCCESS;
  context->peers = context->enabled_peers = 0;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  EMU_ENTER();
  EMU_REQUIRE(emu_is_device(device), INVALID_DEVICE);
  EMU_REQUIRE(emu_contexts[device].references > 0, INVALID_CONTEXT);
  if (--emu_contexts[device].references == 0)
    reset(&emu_contexts[device]);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  EMU_ENTER();
  EMU_REQUIRE(emu_is_device(device), INVALID_DEVICE);
  reset(&emu_contexts[device]);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  EMU_ENTER();
  EMU_REQUIRE(emu_is_device(device), INVALID_DEVICE);
  EMU_REQUIRE(!(flags & ~CU_CTX_FLAGS_MASK), INVALID_VALUE);
  emu_contexts[device].flags = flags;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active) {
  EMU_ENTER();
  EMU_REQUIRE(emu_is_device(device), INVALID_DEVICE);
  EMU_REQUIRE(flags && active, INVALID_VALUE);
  *flags = emu_contexts[device].flags;
  *active = emu_contexts[device].active;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
  EMU_ENTER();
  EMU_REQUIRE(context, INVALID_VALUE);
  *context = emu_current();
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  EMU_ENTER();
  EMU_REQUIRE(!context || is_context(context), INVALID_CONTEXT);
  depth -= depth > 0;
  if (context)
    stack[depth++] = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  EMU_ENTER();
  EMU_REQUIRE(is_context(context), INVALID_CONTEXT);
  EMU_REQUIRE(depth < DEEPEST_STACK, OUT_OF_MEMORY);
  stack[depth++] = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
  EMU_ENTER();
  EMU_REQUIRE(depth > 0, INVALID_CONTEXT);
  if (context)
    *context = emu_current();
  depth--;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
  EMU_ENTER_CONTEXT();
  EMU_REQUIRE(device, INVALID_VALUE);
  *device = context->device;
  return CUDA_SUCCESS;
}

bool emu_are_linked(int device, int other) {
  return device != other && emu_options.peer != EMU_PEER_NONE &&
         (emu_options.peer != EMU_PEER_PAIRS || device / 2 == other / 2) &&
         emu_options.architectures[device] / 10 == emu_options.architectures[other] / 10;
}

bool emu_links_carry_atomics(void) {
  static const double slowest_nvlink = 100;
  return emu_options.link_gigabytes >= slowest_nvlink;
}

CUresult emu_connect(int reader, int owner) {
  uint64_t of_reader = emu_contexts[reader].peers | (uint64_t)1 << owner;
  uint64_t of_owner = emu_contexts[owner].peers | (uint64_t)1 << reader;
  EMU_REQUIRE(emu_are_linked(reader, owner), PEER_ACCESS_UNSUPPORTED);
  EMU_REQUIRE(__builtin_popcountll(of_reader) <= EMU_MOST_PEERS &&
                  __builtin_popcountll(of_owner) <= EMU_MOST_PEERS,
              TOO_MANY_PEERS);
  emu_contexts[reader].peers = of_reader;
  emu_contexts[owner].peers = of_owner;
  return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  EMU_ENTER_CONTEXT();
  EMU_TRY(emu_context_state(peer));
  EMU_REQUIRE(peer != context, INVALID_CONTEXT);
  EMU_REQUIRE(flags == 0, INVALID_VALUE);
  EMU_REQUIRE(!(context->enabled_peers >> peer->device & 1), PEER_ACCESS_ALREADY_ENABLED);
  EMU_TRY(emu_connect(context->device, peer->device));
  context->enabled_peers |= (uint64_t)1 << peer->device;
  return CUDA_SUCCESS;
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
  EMU_ENTER_CONTEXT();
  EMU_TRY(emu_context_state(peer));
  EMU_REQUIRE(context->enabled_peers >> peer->device & 1, PEER_ACCESS_NOT_ENABLED);
  context->enabled_peers &= ~((uint64_t)1 << peer->device);
  return CUDA_SUCCESS;
}
