// Turns a table of calls into entry points. The file that includes this defines
// ENTRY(symbol, need, parameters, prologue, implementation) and IN_STREAM(implementation) first,
// and then includes its table.
#pragma once

// Declaring with the type from NVIDIA's header first makes the compiler check each signature.
#define ENTRY_PAIR(symbol, suffix, type, parameters, choice, ...)                                  \
  type symbol, symbol##suffix;                                                                     \
  ENTRY(symbol, STREAM, parameters, CUstream STREAM = choice(CU_STREAM_LEGACY),                    \
        IN_STREAM(__VA_ARGS__))                                                                    \
  ENTRY(symbol##suffix, STREAM, parameters, CUstream STREAM = choice(CU_STREAM_PER_THREAD),        \
        IN_STREAM(__VA_ARGS__))
#define GIVEN_OR(fallback) stream ? stream : (fallback)
#define ALWAYS(fallback) (fallback)

#define GS_OLD_CALL(name, need, parameters, ...)                                                   \
  ENTRY(gridsplit_##name, need, parameters, , __VA_ARGS__)
#define GS_CALL(name, need, parameters, ...)                                                       \
  __typeof__(name) gridsplit_##name;                                                               \
  ENTRY(gridsplit_##name, need, parameters, , __VA_ARGS__)
#define GS_STREAM_CALL(name, parameters, ...)                                                      \
  ENTRY_PAIR(gridsplit_##name, _ptsz, __typeof__(name), parameters, GIVEN_OR, __VA_ARGS__)
#define GS_BLOCKING_CALL(name, parameters, ...)                                                    \
  ENTRY_PAIR(gridsplit_##name, _ptds, __typeof__(name), parameters, ALWAYS, __VA_ARGS__)
#define GS_FORWARDED(name)
