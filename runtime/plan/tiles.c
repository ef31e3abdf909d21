#include "runtime/plan/tiles.h"

#include "support/array.h"

const char *gs_tiling_obstacle(const gs_launch *launch, const gs_plan *plan) {
  if (!plan->exact)
    return plan->reason.text;
  if (launch->obstacle)
    return launch->obstacle;
  if (launch->summary->follows_pointers)
    return "it follows pointers";
  GS_EACH (access, launch->summary->accesses)
    if (access->kind == GS_WATCH)
      return "a volatile or atomic load may wait for what a later block writes";
  return NULL;
}

gs_split gs_tile_new(const gs_launch *launch, gs_evaluator *evaluator, int device, gs_blocks blocks,
                     const gs_span *probed) {
  gs_split tile = {0};
  arrput(tile.parts, gs_part_new(evaluator, launch->arguments, device, blocks, probed));
  gs_split_complete(&tile, launch->summary, NULL);
  return tile;
}

static uint64_t bytes_for(const gs_launch *launch, gs_evaluator *evaluator,
                          const gs_blocks halves[2]) {
  // What an inspector could narrow says nothing about the axis.
  static const gs_span nowhere[GS_MAX_PROBES];
  uint64_t bytes = 0;
  for (int i = 0; i < 2; i++) {
    gs_split tile = gs_tile_new(launch, evaluator, 0, halves[i], nowhere);
    bytes += gs_split_backing_bytes(&tile);
    gs_split_free(&tile);
  }
  return bytes;
}

bool gs_tile_halve(const gs_launch *launch, gs_evaluator *evaluator, gs_blocks blocks,
                   gs_blocks halves[2]) {
  uint64_t least = UINT64_MAX;
  for (int axis = 2; axis >= 0; axis--) {
    if (blocks.first[axis] == blocks.last[axis])
      continue;
    gs_blocks pair[2] = {blocks, blocks};
    pair[0].last[axis] = blocks.first[axis] + (blocks.last[axis] - blocks.first[axis]) / 2;
    pair[1].first[axis] = pair[0].last[axis] + 1;
    uint64_t bytes = bytes_for(launch, evaluator, pair);
    if (bytes < least) {
      least = bytes;
      halves[0] = pair[0];
      halves[1] = pair[1];
    }
  }
  return least != UINT64_MAX;
}
