#include "runtime/api/streaming.h"

#include "runtime/api/inspection.h"
#include "runtime/api/session.h"
#include "runtime/device/capacity.h"
#include "runtime/device/window.h"
#include "runtime/memory/eviction.h"
#include "runtime/plan/indirect.h"
#include "runtime/plan/tiles.h"
#include "support/array.h"

// One coming in, one running, one going out, and room for the granules at their edges.
enum { TILES_IN_FLIGHT = 4 };
// Smaller tiles would leave more room for those that stay, and cost more in calls than that saves.
enum { SMALLEST_TILE = 32 << 20 };
// A tile that is no smaller than this part of its parent will not get much smaller.
static const double least_gain = 0.9;

typedef struct pending {
  gs_blocks blocks;
  /// What it, or else the last box round it, needed: to run, and at each stage of its inspection.
  uint64_t bytes[1 + GS_MAX_STAGES];
} pending;

typedef struct streaming {
  gs_parts_job job;
  const gs_launch *launch;
  gs_evaluator evaluator;
  bool inspects, has_begun;
  uint64_t start; ///< By gs_window_latest_use.
  uint64_t bytes_run[GS_MAX_DEVICES];
  pending *stacks[GS_MAX_DEVICES];
} streaming;

static uint64_t largest_tile(int device) {
  uint64_t most = gs_capacity_when_crowded(device) / TILES_IN_FLIGHT;
  return GS_MAX(most / 2, GS_MIN(most, SMALLEST_TILE));
}

/// Puts the halves on the device's stack instead, if the split is too large and that would help.
static bool put_off(streaming *work, pending *box, const gs_split *split, int stage) {
  int device = split->parts->device;
  uint64_t before = box->bytes[stage], own = box->bytes[stage] = gs_split_backing_bytes(split);
  gs_blocks halves[2];
  if (own <= largest_tile(device) || (before > 0 && (double)own > least_gain * (double)before) ||
      !gs_tile_halve(work->launch, &work->evaluator, box->blocks, halves))
    return false;
  for (int half = 1; half >= 0; half--) {
    arrput(work->stacks[device], *box);
    arrlast(work->stacks[device]).blocks = halves[half];
  }
  return true;
}

/// Narrows the tile's footprint if it can. False if the box was put off.
static bool inspect(streaming *work, pending *box, gs_split *tile) {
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
        gs_tile_new(launch, &work->evaluator, tile->parts->device, box->blocks, answer.ranges);
    bool holds = gs_answer_holds(&answer, &narrow, &reason);
    gs_split_free(holds ? tile : &narrow);
    *tile = holds ? narrow : *tile;
  }
  gs_answer_free(&answer);
  return !is_put_off;
}

/// A device's first tiles are not written back, and eviction spares what it would have to spill.
/// So they are still there at the next launch.
static CUresult send_out(streaming *work, const gs_split *tile) {
  int device = tile->parts->device;
  uint64_t staying = gs_capacity_when_crowded(device) - TILES_IN_FLIGHT * largest_tile(device);
  bool was_staying = work->bytes_run[device] <= staying;
  if ((work->bytes_run[device] += gs_split_backing_bytes(tile)) <= staying)
    return CUDA_SUCCESS;
  GS_TRY(was_staying ? gs_write_back_unused(work->job.stream, device, work->start) : CUDA_SUCCESS);
  GS_EACH (area, tile->parts->footprint.areas)
    GS_TRY(gs_write_back(work->job.stream, device, area->buffer, area->writes));
  return CUDA_SUCCESS;
}

static CUresult run_tile(streaming *work, const gs_split *tile) {
  gs_parts_job job = work->job;
  job.split = tile;
  GS_TRY(work->has_begun ? GS_INSIST(gs_parts_prepare(&job)) : gs_parts_prepare(&job));
  GS_TRY(gs_parts_run(&job));
  work->has_begun = true;
  CUresult result = send_out(work, tile);
  return result == CUDA_ERROR_OUT_OF_MEMORY ? CUDA_SUCCESS : result;
}

static CUresult run_next_tile(streaming *work, int device) {
  for (;;) {
    pending box = arrpop(work->stacks[device]);
    gs_split tile = gs_tile_new(work->launch, &work->evaluator, device, box.blocks, NULL);
    bool runs = (!work->inspects || inspect(work, &box, &tile)) && !put_off(work, &box, &tile, 0);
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

CUresult gs_stream_tiles(gs_parts_job job, const gs_launch *launch) {
  streaming work = {.job = job, .launch = launch, .start = gs_window_latest_use()};
  gs_evaluator_init(&work.evaluator, launch->summary, launch->grid, launch->block,
                    launch->arguments);
  work.inspects = needs_inspecting(&work);
  // Only the primary's copy of a variable is the true one.
  GS_EACH (part, job.split->parts)
    arrput(work.stacks[gs_writes_variables(launch->summary) ? 0 : part->device],
           ((pending){.blocks = part->blocks}));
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
