#include "runtime/plan/part.h"

#include "runtime/memory/stretches.h"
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

static void cover_span(gs_box *box, gs_span span) {
  box->certain = false;
  box->offset = (int64_t)span.begin;
  box->width = (int64_t)(span.end - span.begin);
  box->rank = 0;
}

/// Turns the box's offset into an address, and returns what it can reach.
static gs_span locate(gs_box *box, CUdeviceptr pointer) {
  gs_span limit = gs_reach_of(pointer);
  if (box->unbounded || !pointer) {
    cover_span(box, limit);
    return limit;
  }
  box->offset += (int64_t)pointer;
  int64_t end = gs_box_end(box);
  // By its type, `bins[value % n]` reaches as far before the buffer as into it.
  if (box->certain || box->rank > 0 || end <= (int64_t)limit.begin ||
      box->offset >= (int64_t)limit.end) {
    limit = gs_whole_window();
  }
  return (gs_span){GS_MAX(box->offset, (int64_t)limit.begin),
                   GS_MIN(GS_MAX(end, 0), (int64_t)limit.end)};
}

gs_part gs_part_new(gs_evaluator *evaluator, const char *arguments, int device, gs_blocks blocks,
                    const gs_span *probed) {
  const gs_summary *summary = evaluator->summary;
  gs_part part = {.device = device, .blocks = blocks};
  gs_evaluator_footprint(evaluator, &blocks, &part.boxes);
  arrsetcap(part.reaches, arrlenu(part.boxes));
  GS_EACH (box, part.boxes) {
    const gs_access *access = &summary->accesses[box->access];
    gs_span reach = gs_whole_window();
    if (access->pointer == GS_LOADED_POINTER)
      cover_span(box, reach);
    else
      reach = locate(box, gs_pointer_argument(&summary->pointers[access->pointer], arguments));
    if (probed && access->stage > 0) {
      gs_span found = probed[access->probe];
      if (found.end - found.begin <= (uint64_t)gs_box_bytes(box)) {
        cover_span(box, reach = found);
        box->unbounded = false;
      }
    }
    arrput(part.reaches, reach);
  }
  return part;
}

void gs_part_free(gs_part *part) {
  arrfree(part->boxes);
  arrfree(part->reaches);
  gs_footprint_free(&part->footprint);
}

void gs_part_move(gs_part *part, int device) {
  if (device != part->device)
    gs_footprint_forget_device(&part->footprint);
  part->device = device;
}

void gs_part_find_backing(gs_part *part) {
  GS_EACH (box, part->boxes) {
    gs_span reach = part->reaches[box - part->boxes];
    if (reach.begin < reach.end)
      gs_stretches_add(&part->footprint.touched, box,
                       (gs_span){reach.begin - GS_MARGIN, reach.end + GS_MARGIN});
  }
  gs_spans_normalise(part->footprint.touched);
}

void gs_part_keep_slice(gs_part *part, const gs_summary *summary, int stage) {
  for (ptrdiff_t i = arrlen(part->boxes) - 1; i >= 0; i--) {
    int feeds = summary->accesses[part->boxes[i].access].feeds;
    if (feeds == 0 || feeds > stage) {
      arrdelswap(part->boxes, i);
      arrdelswap(part->reaches, i);
    }
  }
}
