#include "runtime/api/verify/regions.h"

#include "runtime/device/window.h"
#include "runtime/memory/copies.h"
#include "runtime/memory/patches.h"
#include "support/array.h"

#include <stdlib.h>
#include <string.h>

/// Footprints only add to this, for a pointer that is used to reach another buffer than its own.
static gs_span *reach_of(const gs_parts_job *job) {
  const gs_summary *summary = job->kernel->summary;
  gs_span *spans = NULL;
  if (summary->reaches_anything)
    arrput(spans, gs_whole_window());
  GS_EACH (pointer, summary->pointers)
    arrput(spans, gs_reach_of(gs_pointer_argument(pointer, job->arguments)));
  GS_EACH (part, job->split->parts)
    GS_EACH (area, part->footprint.areas)
      arrput(spans, area->buffer->span);
  gs_spans_normalise(spans);
  return spans;
}

/// Each device has other rubbish in bytes that were never written, which would pass for an error.
static void define_all(gs_range range) {
  gs_map all = gs_range_set(range), old = gs_map_copy(range.buffer->holders);
  gs_map_update(&range.buffer->holders, all, gs_holders_define, 0);
  range.buffer->losses += !gs_map_equals(old, range.buffer->holders);
  gs_map_free(&old);
  gs_map_free(&all);
}

static CUresult add_variable(gs_region **regions, const gs_kernel *kernel, gs_variable *variable) {
  CUdeviceptr address = 0;
  GS_EACH (known, *regions)
    if (known->variable == variable)
      return CUDA_SUCCESS;
  GS_TRY(gs_code_variable(kernel->part.code, 0, variable->field, &address));
  arrput(*regions, ((gs_region){{address, address + variable->field->size}, .variable = variable}));
  return CUDA_SUCCESS;
}

CUresult gs_regions_find(gs_region **regions, const gs_parts_job *job) {
  gs_span *spans = reach_of(job);
  GS_EACH (span, spans)
    for (gs_range range; gs_next_range(span, &range);) {
      define_all(range);
      arrput(*regions, ((gs_region){range.span, .buffer = range.buffer}));
    }
  arrfree(spans);
  GS_EACH (region, *regions)
    GS_TRY(gs_window_back(0, region->span.begin - GS_MARGIN, region->span.end + GS_MARGIN));
  GS_EACH (variable, job->kernel->variables)
    GS_TRY(add_variable(regions, job->kernel, *variable));
  // All at once, so that nothing can run short while the primary's data is put aside.
  GS_EACH (region, *regions)
    for (int version = 0; version < GS_VERSION_COUNT; version++)
      if (!(region->bytes[version] = malloc(gs_region_size(region))))
        return CUDA_ERROR_OUT_OF_MEMORY;
  return CUDA_SUCCESS;
}

void gs_regions_free(gs_region **regions) {
  GS_EACH (region, *regions)
    for (int version = 0; version < GS_VERSION_COUNT; version++)
      free(region->bytes[version]);
  arrfree(*regions);
}

static CUresult read_span(gs_stream *stream, int device, unsigned char *to, gs_span from) {
  gs_lane *lane = NULL;
  GS_TRY(gs_stream_lane(stream, device, &lane));
  GS_TRY(gs_queue_download(lane->queue, to, from.begin, from.end - from.begin));
  return gs_queue_synchronize(lane->queue);
}

static void copy_rows(unsigned char *to, const unsigned char *from, const gs_box *box, int rank) {
  if (rank == 0) {
    memcpy(to, from, box->width);
    return;
  }
  gs_step step = box->steps[rank - 1];
  for (int64_t i = 0; i < step.count; i++)
    copy_rows(to + i * step.stride, from + i * step.stride, box, rank - 1);
}

/// The program's own downloads would rearrange narrow rows, and lose the layout that is on trial.
static CUresult read_patch(gs_region *region, gs_stream *stream, const gs_patch *patch,
                           gs_version version) {
  int device = __builtin_ctzll(patch->devices);
  const gs_box *box = &patch->box;
  gs_span hull = {box->offset, gs_box_end(box)};
  unsigned char *to = region->bytes[version] + (hull.begin - region->span.begin);
  unsigned char *landing = box->rank ? region->bytes[GS_AFTER_WHOLE] : to;
  GS_TRY(gs_window_back(device, hull.begin, hull.end));
  GS_TRY(read_span(stream, device, landing, hull));
  if (box->rank)
    copy_rows(to, landing, box, box->rank);
  return CUDA_SUCCESS;
}

static CUresult gather_buffer(gs_region *region, gs_stream *stream, gs_version version) {
  gs_map all = gs_range_set((gs_range){region->buffer, region->span});
  gs_map writers = gs_map_select(region->buffer->holders, all, gs_holders_writer, 0);
  gs_patch *patches = gs_map_patches(writers, (int64_t)region->span.begin);
  gs_map_free(&writers);
  gs_map_free(&all);
  CUresult result = CUDA_SUCCESS;
  GS_EACH (patch, patches)
    if (result == CUDA_SUCCESS)
      result = read_patch(region, stream, patch, version);
  arrfree(patches);
  return result;
}

CUresult gs_regions_gather(gs_region *regions, gs_stream *stream, gs_version version) {
  GS_TRY(gs_devices_synchronize());
  GS_EACH (region, regions)
    GS_TRY(region->buffer ? gather_buffer(region, stream, version)
                          : read_span(stream, 0, region->bytes[version], region->span));
  return CUDA_SUCCESS;
}

CUresult gs_regions_read_primary(gs_region *regions, gs_stream *stream, gs_version version) {
  GS_EACH (region, regions)
    GS_TRY(read_span(stream, 0, region->bytes[version], region->span));
  return CUDA_SUCCESS;
}

static CUresult write_primary(const gs_region *region, gs_stream *stream, gs_version version) {
  return gs_queue_upload(stream->lanes[0]->queue, region->span.begin, region->bytes[version],
                         gs_region_size(region));
}

CUresult gs_regions_write_primary(gs_region *regions, gs_stream *stream, gs_version version) {
  GS_EACH (region, regions)
    GS_TRY(write_primary(region, stream, version));
  return gs_queue_synchronize(stream->lanes[0]->queue);
}

CUresult gs_regions_adopt(gs_region *regions, gs_stream *stream, gs_version version) {
  GS_EACH (region, regions)
    GS_TRY(region->buffer ? gs_memory_upload(stream, (gs_range){region->buffer, region->span},
                                             (const char *)region->bytes[version])
                          : write_primary(region, stream, version));
  gs_variables_note_write(NULL, NULL);
  return gs_devices_synchronize();
}
