#include "runtime/plan/indirect.h"

#include "support/array.h"

// Copying or merging this much costs no more than a part of it.
enum { LARGEST_SMALL_TABLE = 4096 };

static const char writes_its_indices[] = "it may write the data that its addresses come from";

static bool is_wide(const gs_box *box, gs_span reach) {
  const gs_buffer *buffer = gs_buffer_at(reach.begin);
  uint64_t bytes = GS_MIN((uint64_t)gs_box_bytes(box), reach.end - reach.begin);
  return reach.begin < reach.end && bytes > LARGEST_SMALL_TABLE &&
         (!buffer || 2 * bytes > buffer->span.end - buffer->span.begin);
}

/// An indirect write that could go to any buffer is given the benefit of the doubt.
static bool writes_near(const gs_summary *summary, const gs_part *whole, gs_span read) {
  GS_EACH (box, whole->boxes) {
    gs_span reach = whole->reaches[box - whole->boxes];
    if (box->kind >= GS_WRITE && reach.begin < read.end && read.begin < reach.end &&
        (summary->accesses[box->access].stage == 0 || gs_buffer_at(reach.begin)))
      return true;
  }
  return false;
}

/// The launch might have changed what steers this read, so all of its box must be there to read.
static bool is_safe_to_repeat(const gs_box *box, gs_span reach) {
  const gs_buffer *buffer = gs_buffer_at(reach.begin);
  return box->certain ||
         (!box->unbounded && buffer && box->offset >= (int64_t)buffer->span.begin - GS_MARGIN &&
          gs_box_end(box) <= (int64_t)buffer->span.end + GS_MARGIN);
}

bool gs_can_inspect(const gs_summary *summary, const gs_part *whole, gs_message *reason) {
  GS_EACH (box, whole->boxes) {
    const gs_access *access = &summary->accesses[box->access];
    gs_span reach = whole->reaches[box - whole->boxes];
    if (access->feeds == 0 || (access->stage > 0 && !gs_buffer_at(reach.begin)) ||
        reach.begin >= reach.end)
      continue;
    if (access->stage == 0 && !is_safe_to_repeat(box, reach))
      return gs_fail(reason, "the data that its addresses come from has no known bounds (%s:%d)",
                     summary->file, access->line);
    if (writes_near(summary, whole, reach))
      return gs_fail(reason, writes_its_indices);
  }
  return true;
}

bool gs_has_wide_probes(const gs_summary *summary, const gs_part *whole) {
  GS_EACH (box, whole->boxes)
    if (summary->accesses[box->access].stage > 0 &&
        is_wide(box, whole->reaches[box - whole->boxes]))
      return true;
  return summary->follows_pointers;
}

gs_split gs_answer_parts(const gs_launch *launch, gs_evaluator *evaluator,
                         const gs_answer *answer) {
  gs_split split = {0};
  for (ptrdiff_t i = 0; i < arrlen(answer->blocks); i++)
    arrput(split.parts,
           gs_part_new(evaluator, launch->arguments, answer->devices[i], answer->blocks[i],
                       answer->ranges + i * launch->summary->probe_count));
  return split;
}

bool gs_answer_holds(const gs_answer *answer, const gs_split *split, gs_message *reason) {
  GS_EACH (part, split->parts)
    GS_EACH (area, part->footprint.areas)
      GS_EACH (seal, answer->seals)
        if (gs_seal_is_touched(*seal, area->buffer, area->writes))
          return gs_fail(reason, writes_its_indices);
  return true;
}
