#include "runtime/submit/staging.h"

#include "runtime/device/helpers.h"
#include "runtime/device/host_memory.h"
#include "support/array.h"

static gs_staging *retired;

static CUresult open_ring(gs_staging *staging) {
  if (arrlen(retired) > 0) {
    *staging = arrpop(retired);
    return CUDA_SUCCESS;
  }
  return gs_pinned_alloc((void **)&staging->memory,
                         (size_t)GS_STAGING_SLOTS * GS_STAGING_SLOT_BYTES);
}

static CUresult copy_rows(gs_queue queue, gs_place to, gs_place from, size_t first, size_t size) {
  gs_helper helper;
  GS_TRY(gs_helper_copy(&helper, queue.device, to, from, first, size));
  return gs_queue_launch(queue, &helper.call);
}

static CUresult copy_slot(gs_staging *staging, gs_lane *target, gs_place to, gs_lane *source,
                          gs_place from, size_t first, size_t size) {
  char *memory = staging->memory + (size_t)staging->next * GS_STAGING_SLOT_BYTES;
  gs_place slot = {.address = (CUdeviceptr)memory};
  gs_fence **emptied = &staging->emptied[staging->next];
  staging->next = (staging->next + 1) % GS_STAGING_SLOTS;

  GS_TRY(gs_lane_wait(source, *emptied));
  GS_TRY(from.layout ? copy_rows(source->queue, slot, from, first, size)
                     : gs_queue_download(source->queue, memory, from.address + first, size));
  gs_fence_assign(emptied, gs_lane_advance(source));
  GS_TRY(gs_lane_wait(target, *emptied));
  GS_TRY(to.layout ? copy_rows(target->queue, to, slot, first, size)
                   : gs_queue_upload(target->queue, to.address + first, memory, size));
  gs_fence_assign(emptied, gs_lane_advance(target));
  return gs_fence_close(*emptied);
}

CUresult gs_staging_copy(gs_staging *staging, gs_lane *target, gs_place to, gs_lane *source,
                         gs_place from, size_t size) {
  if (!staging->memory)
    GS_TRY(open_ring(staging));
  for (size_t first = 0; first < size; first += GS_STAGING_SLOT_BYTES)
    GS_TRY(copy_slot(staging, target, to, source, from, first,
                     GS_MIN(GS_STAGING_SLOT_BYTES, size - first)));
  return CUDA_SUCCESS;
}

void gs_staging_retire(gs_staging *staging) {
  if (staging->memory)
    arrput(retired, *staging);
  *staging = (gs_staging){0};
}

void gs_staging_close(void) {
  GS_EACH (ring, retired) {
    gs_pinned_free(ring->memory);
    for (int slot = 0; slot < GS_STAGING_SLOTS; slot++)
      gs_fence_assign(&ring->emptied[slot], NULL);
  }
  arrfree(retired);
}
