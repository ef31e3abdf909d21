#include "runtime/plan/part.h"

#include "support/array.h"

#include <string.h>

CUdeviceptr gs_pointer_argument(const gs_field *pointer, const char *arguments) {
  CUdeviceptr address = 0;
  memcpy(&address, arguments + pointer->offset, sizeof address);
  return address;
}

gs_span gs_reach_of(CUdeviceptr pointer) {
  if (!gs_in_window(pointer))
    return (gs_span){0, 0};
  const gs_buffer *buffer = gs_buffer_at(pointer);
  return buffer && buffer->span.begin == pointer ? buffer->span : gs_whole_window();
}

/// Turns the box's offset into an address, and returns the part of its hull in the window.
static gs_span locate(gs_box *box, CUdeviceptr pointer) {
  if (box->unbounded || !pointer) {
    gs_span reach = gs_reach_of(pointer);
    *box = (gs_box){.pointer = box->pointer,
                    .kind = box->kind,
                    .offset = (int64_t)reach.begin,
                    .width = (int64_t)(reach.end - reach.begin)};
    return reach;
  }
  gs_span window = gs_whole_window();
  box->offset += (int64_t)pointer;
  int64_t end = gs_box_end(box);
  return (gs_span){GS_MAX(box->offset, (int64_t)window.begin),
                   GS_MIN(GS_MAX(end, 0), (int64_t)window.end)};
}

gs_part gs_part_new(gs_evaluator *evaluator, const char *arguments, int device, gs_blocks blocks) {
  gs_part part = {.device = device, .blocks = blocks};
  gs_footprint *footprint = &part.footprint;
  gs_evaluator_footprint(evaluator, &blocks, &part.boxes);
  GS_EACH (box, part.boxes) {
    bool is_dense = box->rank == 0 && !box->unbounded;
    gs_span hull =
        locate(box, gs_pointer_argument(&evaluator->summary->pointers[box->pointer], arguments));
    if (box->kind != GS_WRITE)
      arrput(footprint->needs, hull);
    if (box->kind == GS_WRITE || box->kind == GS_UPDATE)
      arrput(footprint->writes, hull);
    if (box->kind == GS_READ && is_dense)
      arrput(part.dense_reads, hull);
    if (box->kind == GS_WATCH)
      arrput(part.watches, hull);
    // The part comes to own the whole hull, so it needs the gaps of a strided box.
    if (box->kind == GS_WRITE && box->certain && box->rank == 0)
      arrput(part.overwritten, hull);
  }
  gs_spans_normalise(footprint->writes);
  gs_spans_normalise(part.overwritten);
  gs_spans_subtract(&footprint->needs, footprint->writes, part.overwritten);
  gs_spans_normalise(footprint->needs);
  gs_spans_normalise(part.watches);
  gs_spans_normalise(part.dense_reads);
  return part;
}

void gs_part_free(gs_part *part) {
  arrfree(part->boxes);
  arrfree(part->watches);
  arrfree(part->dense_reads);
  arrfree(part->overwritten);
  gs_footprint_free(&part->footprint);
}
