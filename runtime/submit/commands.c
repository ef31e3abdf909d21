#include "runtime/submit/commands.h"

#include "runtime/device/helpers.h"
#include "runtime/device/links.h"
#include "runtime/device/timeline.h"
#include "runtime/device/window.h"
#include "runtime/report.h"
#include "runtime/submit/relay.h"
#include "support/array.h"

CUresult gs_submit_begin(gs_stream *stream, int device, const gs_use *uses, size_t count,
                         gs_lane **lane) {
  GS_TRY(gs_submit_off_tape(stream));
  GS_TRY(gs_stream_lane(stream, device, lane));
  for (size_t i = 0; i < count; i++)
    GS_TRY(gs_hazards_wait(*lane, &uses[i]));
  return CUDA_SUCCESS;
}

void gs_submit_end(gs_lane *lane, const gs_use *uses, size_t count) {
  gs_fence *fence = gs_lane_advance(lane);
  for (size_t i = 0; i < count; i++)
    gs_hazards_add(&uses[i], fence);
}

CUresult gs_submit_kernel(gs_stream *stream, int device, const gs_kernel_call *call,
                          const gs_use *uses, size_t count) {
  if (gs_is_taping()) {
    gs_tape_add_kernel(device, call, uses, count);
    return CUDA_SUCCESS;
  }
  gs_lane *lane = NULL;
  GS_TRY(gs_submit_begin(stream, device, uses, count, &lane));
  GS_TRY(gs_queue_launch(lane->queue, call));
  gs_submit_end(lane, uses, count);
  return CUDA_SUCCESS;
}

static CUresult submit_node(gs_stream *stream, const gs_node *node, const gs_use *uses) {
  void *pointers[arrlen(node->parameters) + 1];
  gs_kernel_call call = gs_node_call(node, pointers);
  return gs_submit_kernel(stream, node->device, &call, uses, arrlenu(uses));
}

CUresult gs_submit_nodes(gs_stream *stream, const gs_tape *tape) {
  bool is_split = tape->devices > 1;
  GS_TRY(is_split ? gs_stream_fork(stream) : CUDA_SUCCESS);
  for (ptrdiff_t i = 0; i < tape->count; i++) {
    GS_TRY(submit_node(stream, &tape->nodes[i], tape->uses[i]));
    GS_TRY(is_split ? gs_submit_mark(stream, tape->nodes[i].device) : CUDA_SUCCESS);
  }
  return CUDA_SUCCESS;
}

CUresult gs_submit_off_tape(gs_stream *stream) {
  gs_tape *tape = gs_tape_stop();
  return tape ? tape->early_result = gs_submit_nodes(stream, tape) : CUDA_SUCCESS;
}

CUresult gs_submit_mark(gs_stream *stream, int device) {
  gs_lane *lane = stream->lanes[device];
  return lane && !gs_is_taping() ? gs_fence_close(lane->end) : CUDA_SUCCESS;
}

static bool tapes_moves(size_t size) {
  return gs_is_taping() && size <= GS_LARGEST_TAPED_MOVE && gs_helpers_are_loaded();
}

static CUresult pull(gs_stream *stream, int to, gs_use target, int from, gs_use source) {
  const gs_use uses[] = {source, target};
  gs_place there = gs_place_of(from, source), here = gs_place_of(to, target);
  size_t size = gs_use_bytes(target);
  if (target.layout || source.layout) {
    gs_helper helper;
    GS_TRY(gs_helper_copy(&helper, to, here, there, 0, size));
    return gs_submit_kernel(stream, to, &helper.call, uses, 2);
  }
  if (tapes_moves(size))
    return gs_tape_add_move(to, (gs_move){gs_place_address(here), gs_place_address(there), size, 0},
                            uses, 2);
  gs_lane *lane = NULL;
  GS_TRY(gs_submit_begin(stream, to, uses, 2, &lane));
  GS_TRY(gs_queue_copy(lane->queue, target.begin, from, source.begin, size));
  gs_submit_end(lane, uses, 2);
  return CUDA_SUCCESS;
}

static CUresult pass_through_host(gs_stream *stream, int to, gs_use target, int from,
                                  gs_use source) {
  gs_use relay;
  if (tapes_moves(gs_use_bytes(source)) &&
      gs_relay_take(gs_tape_id(), gs_use_bytes(source), &relay)) {
    GS_TRY(pull(stream, from, relay, from, source));
    return pull(stream, to, target, to, gs_use_reading(relay));
  }
  gs_lane *up = NULL, *down = NULL;
  GS_TRY(gs_submit_off_tape(stream));
  GS_TRY(gs_stream_side_lane(stream, from, true, &down));
  GS_TRY(gs_hazards_wait(down, &source));
  GS_TRY(gs_submit_begin(stream, to, &target, 1, &up));
  CUresult result = gs_staging_copy(&stream->staging[to], up, gs_place_of(to, target), down,
                                    gs_place_of(from, source), gs_use_bytes(source));
  // Even after a failure, some slots may be on their way.
  if (down->end)
    gs_hazards_add(&source, down->end);
  if (up->end)
    gs_hazards_add(&target, up->end);
  return result;
}

/// Each way has a lane of its own, so that both overlap the device's kernels.
static CUresult exchange_with_store(gs_stream *stream, int to, gs_use target, int from,
                                    gs_use source) {
  int device = gs_is_store(to) ? from : to;
  gs_place there = gs_place_of(from, source), here = gs_place_of(to, target);
  size_t size = gs_use_bytes(source);
  gs_lane *lane = NULL;
  gs_helper helper;
  GS_TRY(gs_submit_off_tape(stream));
  GS_TRY(gs_window_share(GS_STORE_DEVICE, device));
  GS_TRY(gs_stream_side_lane(stream, device, device == from, &lane));
  GS_TRY(source.layout ? gs_helper_copy(&helper, device, here, there, 0, size) : CUDA_SUCCESS);
  GS_TRY(gs_hazards_wait(lane, &source));
  GS_TRY(gs_hazards_wait(lane, &target));
  GS_TRY(source.layout
             ? gs_queue_launch(lane->queue, &helper.call)
             : gs_queue_copy(lane->queue, gs_place_address(here), from, source.begin, size));
  gs_submit_end(lane, (gs_use[]){source, target}, 2);
  *(device == from ? &gs_report.spilled : &gs_report.restored) += size;
  return gs_fence_close(lane->end);
}

static void begin_route(int from, int to, gs_use target) {
  if (!gs_report.is_observed)
    return;
  gs_timeline_route = (gs_trace_route){from, to, gs_use_bytes(target)};
  if (gs_timeline_route.bytes > gs_report.largest_transfer.bytes)
    gs_report.largest_transfer = (gs_arrival){to, target.begin, gs_timeline_route.bytes};
}

static CUresult end_route(CUresult result) {
  gs_timeline_route.bytes = 0;
  return result;
}

CUresult gs_submit_transfer(gs_stream *stream, int to, gs_use target, int from, gs_use source) {
  bool is_with_store = gs_is_store(to) || gs_is_store(from);
  bool is_linked = !is_with_store && gs_link_works(from, to);
  begin_route(from, to, target);
  if (is_with_store)
    return end_route(exchange_with_store(stream, to, target, from, source));
  GS_TRY(end_route((is_linked ? pull : pass_through_host)(stream, to, target, from, source)));
  gs_report.device_to_device += gs_use_bytes(source);
  gs_report.through_host += is_linked ? 0 : gs_use_bytes(source);
  return CUDA_SUCCESS;
}

CUresult gs_submit_from_primary(gs_stream *stream, int device, gs_use target, CUdeviceptr source) {
  gs_lane *lane = NULL;
  GS_TRY(gs_submit_begin(stream, device, &target, 1, &lane));
  begin_route(0, device, target);
  GS_TRY(end_route(gs_staging_copy(&stream->staging[device], lane, gs_place_of(device, target),
                                   stream->lanes[0], (gs_place){.address = source},
                                   gs_use_bytes(target))));
  gs_submit_end(lane, &target, 1);
  gs_report.device_to_device += gs_use_bytes(target);
  gs_report.through_host += gs_use_bytes(target);
  return CUDA_SUCCESS;
}

CUresult gs_submit_copy(gs_stream *stream, int device, gs_use target, gs_use source) {
  return pull(stream, device, target, device, source);
}

CUresult gs_submit_upload(gs_stream *stream, int device, gs_use target, const void *source) {
  gs_lane *lane = NULL;
  GS_TRY(gs_submit_begin(stream, device, &target, 1, &lane));
  GS_TRY(target.layout ? gs_queue_copy_with_host(lane->queue, target.begin, (void *)source, true,
                                                 target.layout)
                       : gs_queue_upload(lane->queue, target.begin, source, gs_use_bytes(target)));
  gs_submit_end(lane, &target, 1);
  return CUDA_SUCCESS;
}

CUresult gs_submit_download(gs_stream *stream, int device, void *target, gs_use source) {
  gs_lane *lane = NULL;
  GS_TRY(gs_submit_begin(stream, device, &source, 1, &lane));
  GS_TRY(source.layout
             ? gs_queue_copy_with_host(lane->queue, source.begin, target, false, source.layout)
             : gs_queue_download(lane->queue, target, source.begin, gs_use_bytes(source)));
  gs_submit_end(lane, &source, 1);
  return CUDA_SUCCESS;
}

CUresult gs_submit_to_landing(gs_stream *stream, int device, void *landing, gs_use source) {
  size_t size = gs_use_bytes(source);
  if (source.layout || !tapes_moves(size))
    return gs_submit_download(stream, device, landing, source);
  gs_move move = {(CUdeviceptr)landing, gs_device_address(device, source.begin), size, 0};
  return gs_tape_add_move(device, move, &source, 1);
}

CUresult gs_submit_fill(gs_stream *stream, int device, gs_use target, unsigned value,
                        int element_size) {
  if (tapes_moves(gs_use_bytes(target))) {
    unsigned pattern = element_size == 1   ? value * 0x01010101
                       : element_size == 2 ? value * 0x10001
                                           : value;
    gs_move move = {gs_device_address(device, target.begin), 0, gs_use_bytes(target), pattern};
    return gs_tape_add_move(device, move, &target, 1);
  }
  gs_lane *lane = NULL;
  GS_TRY(gs_submit_begin(stream, device, &target, 1, &lane));
  GS_TRY(gs_queue_fill(lane->queue, target.begin, value, element_size, gs_use_bytes(target)));
  gs_submit_end(lane, &target, 1);
  return CUDA_SUCCESS;
}
