// Linked into a sample to leave out one transfer, or one wait of a command for its hazards.
// MUTANT is "transfer:N" or "wait:N". At exit it prints how many of that kind there were.
#include "runtime/submit/commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The linker's --wrap fixes these names.
// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(gs_submit_transfer) __real_gs_submit_transfer;
__typeof__(gs_queue_wait) __real_gs_queue_wait;
__typeof__(gs_hazards_wait) __real_gs_hazards_wait;

static long seen;
static bool in_hazards;

static bool is_left_out(const char *kind) {
  const char *mutant = getenv("MUTANT");
  return mutant && strncmp(mutant, kind, strlen(kind)) == 0 &&
         ++seen == strtol(mutant + strlen(kind), NULL, 10);
}

CUresult __wrap_gs_submit_transfer(gs_stream *stream, int to, gs_use target, int from,
                                   gs_use source) {
  return is_left_out("transfer:") ? CUDA_SUCCESS
                                  : __real_gs_submit_transfer(stream, to, target, from, source);
}

CUresult __wrap_gs_hazards_wait(gs_lane *lane, const gs_use *use) {
  in_hazards = true;
  CUresult result = __real_gs_hazards_wait(lane, use);
  in_hazards = false;
  return result;
}

CUresult __wrap_gs_queue_wait(gs_queue queue, CUevent event) {
  return in_hazards && is_left_out("wait:") ? CUDA_SUCCESS : __real_gs_queue_wait(queue, event);
}
// NOLINTEND(bugprone-reserved-identifier)

__attribute__((destructor)) static void print_count(void) {
  printf("candidates: %ld\n", seen);
}
