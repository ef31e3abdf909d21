#include "runtime/submit/commands.h"

#include "runtime/device/helpers.h"
#include "runtime/device/links.h"
#include "runtime/report.h"
#include "support/array.h"

CUresult gs_submit_begin(gs_stream *stream, int device, const gs_use *uses, size_t count,
                         gs_lane **lane) {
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

static CUresult pull(gs_stream *stream, int to, gs_use target, int from, gs_use source) {
  gs_lane *lane = NULL;
  const gs_use uses[] = {source, target};
  GS_TRY(gs_submit_begin(stream, to, uses, 2, &lane));
  size_t size = gs_use_bytes(target);
  GS_TRY(
      target.layout || source.layout
          ? gs_helper_copy(lane->queue, gs_place_of(to, target), gs_place_of(from, source), 0, size)
          : gs_queue_copy(lane->queue, target.begin, from, source.begin, size));
  gs_submit_end(lane, uses, 2);
  return CUDA_SUCCESS;
}

static CUresult pass_through_host(gs_stream *stream, int to, gs_use target, int from,
                                  gs_use source) {
  gs_lane *up = NULL, *down = NULL;
  GS_TRY(gs_stream_outgoing_lane(stream, from, &down));
  GS_TRY(gs_hazards_wait(down, &source));
  GS_TRY(gs_submit_begin(stream, to, &target, 1, &up));
  CUresult result = gs_staging_copy(&stream->staging[to], up, gs_place_of(to, target), down,
                                    gs_place_of(from, source), gs_use_bytes(source));
  // Even after a failure, some slots may be on their way.
  if (down->end)
    gs_hazards_add(&source, down->end);
  if (up->end)
    gs_hazards_add(&target, up->end);
  gs_report.through_host += result == CUDA_SUCCESS ? gs_use_bytes(source) : 0;
  return result;
}

CUresult gs_submit_transfer(gs_stream *stream, int to, gs_use target, int from, gs_use source) {
  GS_TRY((gs_link_works(from, to) ? pull : pass_through_host)(stream, to, target, from, source));
  gs_report.device_to_device += gs_use_bytes(source);
  return CUDA_SUCCESS;
}

CUresult gs_submit_from_primary(gs_stream *stream, int device, gs_use target, CUdeviceptr source) {
  gs_lane *lane = NULL;
  GS_TRY(gs_submit_begin(stream, device, &target, 1, &lane));
  GS_TRY(gs_staging_copy(&stream->staging[device], lane, gs_place_of(device, target),
                         stream->lanes[0], (gs_place){.address = source}, gs_use_bytes(target)));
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

CUresult gs_submit_fill(gs_stream *stream, int device, gs_use target, unsigned value,
                        int element_size) {
  gs_lane *lane = NULL;
  GS_TRY(gs_submit_begin(stream, device, &target, 1, &lane));
  GS_TRY(gs_queue_fill(lane->queue, target.begin, value, element_size, gs_use_bytes(target)));
  gs_submit_end(lane, &target, 1);
  return CUDA_SUCCESS;
}
