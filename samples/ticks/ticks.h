// Many launches of a kernel that does almost nothing. The sample and its baseline both run this,
// and differ only in how they open the device.
#pragma once

#include "../common/sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TICKS_BLOCK = 256 };

typedef struct ticker {
  CUfunction kernel;
  CUstream stream;
  CUdeviceptr counters;
  int count;
  bool changes, waits;
  unsigned expected;
} ticker;

static inline void wait_for_ticks(void *state) {
  CHECK(cuStreamSynchronize(((ticker *)state)->stream));
}

static inline void tick(void *state, int index) {
  ticker *t = state;
  unsigned amount = t->changes ? index : 1;
  CHECK(cuLaunchKernel(t->kernel, blocks_for(t->count, TICKS_BLOCK), 1, 1, TICKS_BLOCK, 1, 1, 0,
                       t->stream, (void *[]){&t->counters, &t->count, &amount}, NULL));
  t->expected += amount;
  if (t->waits)
    wait_for_ticks(t);
}

/// The arguments from 1 on are [constant|changing|waiting [COUNTERS [STEPS]]]. Returns the exit
/// status.
static inline int run_ticks(CUfunction kernel, CUstream stream, int argc, char **argv) {
  const char *way = argc > 1 ? argv[1] : "constant";
  ticker t = {.kernel = kernel,
              .stream = stream,
              .count = number_argument(argc, argv, 2, 1024),
              .changes = strcmp(way, "changing") == 0,
              .waits = strcmp(way, "waiting") == 0};
  if (!t.changes && !t.waits && strcmp(way, "constant") != 0) {
    fprintf(stderr, "expected constant, changing or waiting, not '%s'\n", way);
    return 2;
  }
  size_t bytes = t.count * sizeof(unsigned);
  CHECK(cuMemAlloc(&t.counters, bytes));
  CHECK(cuMemsetD32Async(t.counters, 0, t.count, stream));
  run_steps(number_argument(argc, argv, 3, 20), tick, wait_for_ticks, &t);

  void *counters = new_floats(t.count);
  CHECK(cuMemcpyDtoHAsync(counters, t.counters, bytes, stream));
  wait_for_ticks(&t);
  bool is_right = true;
  for (int i = 0; i < t.count; i++)
    is_right &= ((const unsigned *)counters)[i] == t.expected;
  print_checksum(counters, t.count);
  puts(is_right ? "PASS" : "FAIL");
  free(counters);
  return !is_right;
}
