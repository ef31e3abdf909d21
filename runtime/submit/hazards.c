#include "runtime/submit/hazards.h"

#include "support/array.h"

enum { LONGEST_UNTIDY_LIST = 32 };

typedef struct gs_hazard {
  CUdeviceptr begin, end;
  bool writes;
  uint64_t batch, lane_id;
  gs_fence *fence;
} hazard;

CUresult gs_hazards_wait(gs_lane *lane, const gs_use *use) {
  // Newest first: waiting for a lane's later fence makes its earlier ones free.
  for (ptrdiff_t i = arrlen(use->hazards->pending) - 1; i >= 0; i--) {
    const hazard *earlier = &use->hazards->pending[i];
    if (earlier->begin < use->end && use->begin < earlier->end && earlier->lane_id != lane->id &&
        (earlier->writes || use->writes) && (!use->batch || use->batch != earlier->batch))
      GS_TRY(gs_lane_wait(lane, earlier->fence));
  }
  return CUDA_SUCCESS;
}

static void drop(gs_hazards *hazards, ptrdiff_t index) {
  gs_fence_assign(&hazards->pending[index].fence, NULL);
  arrdel(hazards->pending, index);
}

/// Lets a later command of the same lane and kind stand for the one at `index`.
static bool merge_into_later(gs_hazards *hazards, ptrdiff_t index) {
  const hazard *old = &hazards->pending[index];
  for (hazard *later = &arrlast(hazards->pending); later > old; later--)
    if (later->lane_id == old->lane_id && later->writes == old->writes) {
      later->begin = GS_MIN(later->begin, old->begin);
      later->end = GS_MAX(later->end, old->end);
      later->batch = 0;
      return true;
    }
  return false;
}

/// To ask whether a command is done is a driver call, so that is left until merging has left few.
static void tidy(gs_hazards *hazards) {
  for (ptrdiff_t i = arrlen(hazards->pending) - 1; i >= 0; i--)
    if (gs_fence_is_known_done(hazards->pending[i].fence) || merge_into_later(hazards, i))
      drop(hazards, i);
  for (ptrdiff_t i = arrlen(hazards->pending) - 1; i >= 0; i--)
    if (gs_fence_is_done(hazards->pending[i].fence))
      drop(hazards, i);
  hazards->kept = arrlen(hazards->pending);
}

void gs_hazards_add(const gs_use *use, gs_fence *fence) {
  gs_hazards *hazards = use->hazards;
  // Whoever would wait for a covered command now waits for this one, which runs after it.
  // The rest of its batch would not.
  for (ptrdiff_t i = arrlen(hazards->pending) - 1; i >= 0 && !use->batch; i--) {
    const hazard *old = &hazards->pending[i];
    if (use->begin <= old->begin && old->end <= use->end &&
        (use->writes || (!old->writes && old->lane_id == fence->lane_id)))
      drop(hazards, i);
  }
  if (arrlen(hazards->pending) >= LONGEST_UNTIDY_LIST + 2 * hazards->kept)
    tidy(hazards);
  arrput(hazards->pending,
         ((hazard){use->begin, use->end, use->writes, use->batch, fence->lane_id, NULL}));
  gs_fence_assign(&arrlast(hazards->pending).fence, fence);
}

void gs_hazards_finish(gs_hazards *hazards, CUdeviceptr begin, CUdeviceptr end) {
  for (ptrdiff_t i = arrlen(hazards->pending) - 1; i >= 0; i--)
    if (hazards->pending[i].begin < end && begin < hazards->pending[i].end) {
      gs_fence_finish(hazards->pending[i].fence);
      drop(hazards, i);
    }
}

void gs_hazards_free(gs_hazards *hazards) {
  gs_hazards_finish(hazards, 0, UINT64_MAX);
  arrfree(hazards->pending);
}
