// The Driver API's entry points, made from the table. exports.S gives them CUDA's own names too.
#include "runtime/api/allocation.h"
#include "runtime/api/contexts.h"
#include "runtime/api/copies.h"
#include "runtime/api/launch.h"
#include "runtime/api/modules.h"
#include "runtime/api/session.h"
#include "runtime/api/streams.h"

#define DEFINE(symbol, need, parameters, prologue, ...)                                            \
  CUresult symbol parameters {                                                                     \
    prologue;                                                                                      \
    CUresult entered = gs_enter(GS_NEEDS_##need);                                                  \
    return gs_leave(entered == CUDA_SUCCESS ? __VA_ARGS__ : entered);                              \
  }

// Declaring with cuda.h's type first makes the compiler check each signature.
#define DEFINE_PAIR(symbol, suffix, type, parameters, choice, ...)                                 \
  type symbol, symbol##suffix;                                                                     \
  DEFINE(symbol, CONTEXT, parameters, CUstream STREAM = choice(CU_STREAM_LEGACY), __VA_ARGS__)     \
  DEFINE(symbol##suffix, CONTEXT, parameters, CUstream STREAM = choice(CU_STREAM_PER_THREAD),      \
         __VA_ARGS__)
#define GIVEN_OR(fallback) stream ? stream : (fallback)
#define ALWAYS(fallback) (fallback)

#define GS_OLD_CALL(name, need, parameters, ...)                                                   \
  DEFINE(gridsplit_##name, need, parameters, , __VA_ARGS__)
#define GS_CALL(name, need, parameters, ...)                                                       \
  __typeof__(name) gridsplit_##name;                                                               \
  DEFINE(gridsplit_##name, need, parameters, , __VA_ARGS__)
#define GS_STREAM_CALL(name, parameters, ...)                                                      \
  DEFINE_PAIR(gridsplit_##name, _ptsz, __typeof__(name), parameters, GIVEN_OR, __VA_ARGS__)
#define GS_BLOCKING_CALL(name, parameters, ...)                                                    \
  DEFINE_PAIR(gridsplit_##name, _ptds, __typeof__(name), parameters, ALWAYS, __VA_ARGS__)
#define GS_FORWARDED(name)

#include "runtime/api/calls.def"
