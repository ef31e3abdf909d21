#include "runtime/submit/holds.h"

#include "runtime/device/links.h"
#include "support/array.h"

typedef struct hold {
  gs_fence *fence;
  bool was_waited_for;
} hold;

static hold *holds;
static int linked_devices;

void gs_holds_prepare(void) {
  for (; linked_devices < gs_devices.open_count; linked_devices++)
    for (int other = 0; other < linked_devices; other++) {
      gs_link_works(other, linked_devices);
      gs_link_works(linked_devices, other);
    }
}

static void drop(ptrdiff_t index) {
  gs_fence_assign(&holds[index].fence, NULL);
  arrdelswap(holds, index);
}

CUresult gs_holds_add(gs_lane *lane) {
  GS_TRY(gs_fence_close(lane->end));
  for (ptrdiff_t i = arrlen(holds) - 1; i >= 0; i--)
    if (holds[i].fence->lane_id == lane->id || gs_fence_is_done(holds[i].fence))
      drop(i);
  arrput(holds, (hold){0});
  gs_fence_assign(&arrlast(holds).fence, lane->end);
  return CUDA_SUCCESS;
}

bool gs_holds_are_over(void) {
  while (arrlen(holds) > 0) {
    hold *last = &arrlast(holds);
    bool is_over = last->was_waited_for ? gs_fence_is_done(last->fence)
                                        : gs_fence_wait_a_while(last->fence) == CUDA_SUCCESS;
    last->was_waited_for = true;
    if (!is_over)
      return false;
    drop(arrlen(holds) - 1);
  }
  return true;
}

bool gs_holds_are_over_now(void) {
  while (arrlen(holds) > 0 && gs_fence_is_done(arrlast(holds).fence))
    drop(arrlen(holds) - 1);
  return arrlen(holds) == 0;
}

void gs_holds_close(void) {
  while (arrlen(holds) > 0)
    drop(0);
  arrfree(holds);
  linked_devices = 0;
}
