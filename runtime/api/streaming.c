#include "runtime/api/streaming.h"

#include "runtime/api/inspection.h"
#include "runtime/api/session.h"
#include "runtime/device/capacity.h"
#include "runtime/memory/eviction.h"
#include "runtime/plan/indirect.h"
#include "runtime/plan/tiles.h"
#include "support/array.h"

// One coming in, one running, one going out, and room for the granules at their edges.
enum { TILES_A_DEVICE = 4 };
// A tile that is no smaller than this part of its parent will not get much smaller.
static const double least_gain = 0.9;

/// What a box of blocks was found to need, at a stage of its inspection or at stage 0.
typedef struct size {
  uint64_t bytes;
  int stage;
} size;

typedef struct pending {
  gs_blocks blocks;
  size of_parent;
} pending;

typedef struct streaming {
  gs_parts_job job;
  const gs_launch *launch;
  gs_evaluator evaluator;
  bool inspects, goes_backwards, has_begun;
  pending *stacks[GS_MAX_DEVICES];
} streaming;

/// Puts the halves on the device's stack instead, if the split is too large and that would help.
static bool put_off(streaming *work, pending box, const gs_split *split, int stage) {
  int device = split->parts->device;
  size own = {gs_split_backing_bytes(split), stage};
  gs_blocks halves[2];
  if (own.bytes <= gs_capacity_when_crowded(device) / TILES_A_DEVICE ||
      (box.of_parent.stage == stage &&
       (double)own.bytes > least_gain * (double)box.of_parent.bytes) ||
      !gs_tile_halve(work->launch, &work->evaluator, box.blocks, halves))
    return false;
  arrput(work->stacks[device], ((pending){halves[!work->goes_backwards], own}));
  arrput(work->stacks[device], ((pending){halves[work->goes_backwards], own}));
  return true;
}

/// Narrows the tile's footprint if it can. False if the box was put off.
static bool inspect(streaming *work, pending box, gs_split *tile) {
  const gs_launch *launch = work->launch;
  gs_answer answer = gs_answer_new(tile, launch->summary);
  gs_message reason;
  bool is_put_off = false, is_known = true;
  for (int stage = 1; is_known && stage <= launch->summary->stage_count; stage++) {
    gs_split split = gs_plan_stage(launch, &answer, stage);
    gs_parts_job job = work->job;
    job.split = &split;
    is_put_off = put_off(work, box, &split, stage);
    is_known = !is_put_off && gs_inspect_stage(&answer, job, stage, &reason);
    gs_split_free(&split);
  }
  if (is_known) {
    gs_split narrow =
        gs_tile_new(launch, &work->evaluator, answer.first_device, box.blocks, answer.ranges);
    bool holds = gs_answer_holds(&answer, &narrow, &reason);
    gs_split_free(holds ? tile : &narrow);
    *tile = holds ? narrow : *tile;
  }
  gs_answer_free(&answer);
  return !is_put_off;
}

static CUresult run_tile(streaming *work, const gs_split *tile) {
  gs_parts_job job = work->job;
  job.split = tile;
  GS_TRY(gs_parts_prepare(&job));
  GS_TRY(gs_parts_run(&job));
  work->has_begun = true;
  GS_EACH (area, tile->parts->footprint.areas) {
    CUresult result = gs_write_back(job.stream, tile->parts->device, area->buffer, area->writes);
    GS_TRY(result == CUDA_ERROR_OUT_OF_MEMORY ? CUDA_SUCCESS : result);
  }
  return CUDA_SUCCESS;
}

static CUresult run_next_tile(streaming *work, int device) {
  for (;;) {
    pending box = arrpop(work->stacks[device]);
    gs_split tile = gs_tile_new(work->launch, &work->evaluator, device, box.blocks, NULL);
    bool runs = (!work->inspects || inspect(work, box, &tile)) && !put_off(work, box, &tile, 0);
    CUresult result = runs ? run_tile(work, &tile) : CUDA_SUCCESS;
    gs_split_free(&tile);
    if (runs)
      return result;
  }
}

static bool needs_inspecting(streaming *work) {
  const gs_kernel *kernel = work->job.kernel;
  if (!kernel->inspector || kernel->cannot_inspect)
    return false;
  gs_split whole = gs_tile_new(work->launch, &work->evaluator, 0,
                               gs_evaluator_whole_grid(&work->evaluator), NULL);
  gs_message reason;
  bool helps = gs_has_wide_probes(kernel->summary, whole.parts) &&
               gs_can_inspect(kernel->summary, whole.parts, &reason);
  gs_split_free(&whole);
  return helps;
}

/// Only the primary's copy of a variable is the true one.
static bool writes_variables(const gs_summary *summary) {
  GS_EACH (use, summary->variables)
    if (use->combiner.with)
      return true;
  return false;
}

CUresult gs_stream_tiles(gs_parts_job job, const gs_launch *launch) {
  // Each launch starts at the end where the one before left its last tiles.
  static bool goes_backwards;
  streaming work = {.job = job, .launch = launch, .goes_backwards = goes_backwards};
  goes_backwards = !goes_backwards;
  gs_evaluator_init(&work.evaluator, launch->summary, launch->grid, launch->block,
                    launch->arguments);
  work.inspects = needs_inspecting(&work);
  GS_EACH (part, job.split->parts)
    arrput(work.stacks[writes_variables(launch->summary) ? 0 : part->device],
           ((pending){part->blocks, {UINT64_MAX, 0}}));
  CUresult result = CUDA_SUCCESS;
  for (bool is_busy = true; is_busy && result == CUDA_SUCCESS;) {
    is_busy = false;
    GS_EACH_DEVICE (device)
      if (result == CUDA_SUCCESS && arrlen(work.stacks[device]) > 0) {
        result = run_next_tile(&work, device);
        is_busy = true;
      }
  }
  GS_EACH_DEVICE (device)
    arrfree(work.stacks[device]);
  gs_evaluator_free(&work.evaluator);
  // Half a launch cannot be taken back.
  return result != CUDA_SUCCESS && work.has_begun ? gs_session_poison(result) : result;
}
