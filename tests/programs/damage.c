// Linked into a copy of the runtime to make it wrong, in the way that DAMAGE names.
#include "analysis-db/evaluate.h"
#include "runtime/device/links.h"
#include "runtime/submit/merge.h"
#include "support/array.h"

#include <stdlib.h>
#include <string.h>

// The linker's --wrap fixes these names.
// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(gs_evaluator_footprint) __real_gs_evaluator_footprint;
__typeof__(gs_link_works) __real_gs_link_works;
__typeof__(gs_merge_finish) __real_gs_merge_finish;

static bool is_damaged(const char *kind) {
  const char *damage = getenv("DAMAGE");
  return damage && strcmp(damage, kind) == 0;
}

/// As if the summary had lost the kernel's reads, or its writes.
void __wrap_gs_evaluator_footprint(gs_evaluator *evaluator, const gs_blocks *blocks,
                                   gs_box **boxes) {
  ptrdiff_t first = arrlen(*boxes);
  __real_gs_evaluator_footprint(evaluator, blocks, boxes);
  for (ptrdiff_t i = arrlen(*boxes) - 1; *boxes && i >= first; i--)
    if (is_damaged((*boxes)[i].kind == GS_READ ? "reads" : "writes"))
      arrdel(*boxes, i);
}

/// As if a link had gone bad after its test.
bool __wrap_gs_link_works(int from, int to) {
  return __real_gs_link_works(from, to) || is_damaged("links");
}

CUresult __wrap_gs_merge_finish(const gs_merge *merge, gs_stream *stream) {
  return is_damaged("merges") ? CUDA_SUCCESS : __real_gs_merge_finish(merge, stream);
}
// NOLINTEND(bugprone-reserved-identifier)
