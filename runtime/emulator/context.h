// The emulator's devices, each with its one context, and the bracket round every call.
#pragma once

#include "runtime/emulator/options.h"

#include <cuda.h>
#include <pthread.h>
#include <stddef.h>

enum { EMU_MOST_PEERS = 8, EMU_MAX_THREADS = 1024, EMU_DEFAULT_SHARED_BYTES = 48 * 1024 };

/// For the virtual clock, of a device of speed 1.
#define EMU_THREADS_PER_SECOND 2e9
#define EMU_INSTRUCTIONS_PER_SECOND 1e9 ///< Of each lane.
#define EMU_LANES 128
#define EMU_BYTES_PER_SECOND 20e9
#define EMU_SECONDS_TO_START 2e-6

typedef struct CUctx_st {
  int device;
  int references;
  bool active;
  unsigned flags;
  CUresult fault; ///< Sticky.
  size_t limits[CU_LIMIT_MAX];
  uint64_t used_bytes;
  uint64_t peers;         ///< The devices that it is connected to, either way.
  uint64_t enabled_peers; ///< Those of cuCtxEnablePeerAccess.
  double busy_until[2];   ///< Its SMs, and its copy engine.
} emu_context;

extern emu_context emu_contexts[EMU_DEVICES];
extern pthread_mutex_t emu_mutex;

#define EMU_TRY(call)                                                                              \
  do {                                                                                             \
    CUresult result_ = (call);                                                                     \
    if (result_ != CUDA_SUCCESS)                                                                   \
      return result_;                                                                              \
  } while (0)
#define EMU_REQUIRE(condition, error) EMU_TRY((condition) ? CUDA_SUCCESS : CUDA_ERROR_##error)

#define EMU_BEGIN(refusal)                                                                         \
  __attribute__((cleanup(emu_leave))) const CUresult entered_ = emu_enter(__func__, refusal);      \
  EMU_TRY(entered_)
#define EMU_BEGIN_IN_CONTEXT(refusal)                                                              \
  EMU_BEGIN(refusal);                                                                              \
  emu_context *context = emu_current();                                                            \
  EMU_TRY(emu_context_state(context))

/// Starts a call: holds the emulator's lock until the function returns.
#define EMU_ENTER() EMU_BEGIN(CUDA_SUCCESS)
/// The same, for a call that needs a current context, which it finds in `context`.
#define EMU_ENTER_CONTEXT() EMU_BEGIN_IN_CONTEXT(CUDA_SUCCESS)
/// For a call that a healthy driver may refuse with this error, as `fail=` makes it do.
#define EMU_ENTER_OR(error) EMU_BEGIN(CUDA_ERROR_##error)
#define EMU_ENTER_CONTEXT_OR(error) EMU_BEGIN_IN_CONTEXT(CUDA_ERROR_##error)

CUresult emu_enter(const char *name, CUresult refusal);
void emu_leave(const CUresult *entered);
emu_context *emu_current(void);
CUresult emu_context_state(const emu_context *context);

int emu_attribute(CUdevice_attribute attribute);

static inline bool emu_is_device(CUdevice device) {
  return device >= 0 && device < EMU_DEVICES;
}

/// Any call may report the fault of the current context, if there is one.
CUresult emu_current_fault(void);

bool emu_are_linked(int device, int other);
bool emu_links_carry_atomics(void);

/// Counts each among the other's peers, if they have a link and both have a peer slot free.
CUresult emu_connect(int reader, int owner);

/// Host functions run on threads that may not call CUDA.
void emu_forbid_calls(void);
