// The Driver API's entry points. outside/trampoline.S gives them CUDA's own names too.
#include "runtime/api/allocation.h"
#include "runtime/api/contexts.h"
#include "runtime/api/copies.h"
#include "runtime/api/front.h"
#include "runtime/api/host_functions.h"
#include "runtime/api/launch.h"
#include "runtime/api/modules.h"
#include "runtime/api/session.h"
#include "runtime/api/streams.h"

#define ENTRY(symbol, need, parameters, prologue, ...)                                             \
  CUresult symbol parameters {                                                                     \
    prologue;                                                                                      \
    return GS_LOCKED(need, __VA_ARGS__);                                                           \
  }
#define IN_STREAM(...) GS_IN_ORDER(STREAM, __VA_ARGS__)

#include "runtime/api/calls.def"
