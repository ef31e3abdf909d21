#include "analysis-db/box.h"

#include "support/array.h"

#include <stdlib.h>
#include <string.h>

static void sort_steps(gs_box *box) {
  for (int i = 1; i < box->rank; i++)
    for (gs_step *at = box->steps + i; at > box->steps && at[-1].stride > at->stride; at--) {
      gs_step larger = at[-1];
      at[-1] = *at;
      *at = larger;
    }
}

void gs_box_simplify(gs_box *box) {
  sort_steps(box);
  int kept = 0;
  for (int i = 0; i < box->rank; i++) {
    gs_step step = box->steps[i];
    gs_step *inner = kept ? &box->steps[kept - 1] : NULL;
    if (step.count == 1)
      continue;
    if (!inner && step.stride <= box->width)
      box->width += step.stride * (step.count - 1);
    else if (inner && step.stride % inner->stride == 0 &&
             step.stride / inner->stride <= inner->count)
      inner->count += step.stride / inner->stride * (step.count - 1);
    else
      box->steps[kept++] = step;
  }
  box->rank = kept;
}

int64_t gs_box_extent(const gs_box *box, int rank) {
  int64_t bytes = box->width;
  for (int i = 0; i < rank; i++)
    bytes += box->steps[i].stride * (box->steps[i].count - 1);
  return bytes;
}

bool gs_box_is_nested(const gs_box *box) {
  for (int i = 0; i < box->rank; i++)
    if (gs_box_extent(box, i) > box->steps[i].stride)
      return false;
  return true;
}

void gs_box_fill_gaps(gs_box *box) {
  box->width = gs_box_extent(box, 1);
  box->steps[0].count = 1;
  box->certain = false;
  gs_box_simplify(box);
}

void gs_box_repeat(gs_box *box, gs_step step) {
  if (step.count == 1)
    return;
  if (box->rank == GS_MAX_RANK)
    gs_box_simplify(box);
  if (box->rank == GS_MAX_RANK)
    gs_box_fill_gaps(box);
  box->steps[box->rank++] = step;
}

bool gs_box_join(gs_box *box, const gs_box *other) {
  int64_t begin = GS_MIN(box->offset, other->offset);
  int64_t end = GS_MAX(box->offset + box->width, other->offset + other->width);
  if (box->unbounded || other->unbounded || box->certain != other->certain ||
      box->rank != other->rank || end - begin > box->width + other->width ||
      memcmp(box->steps, other->steps, box->rank * sizeof(gs_step)) != 0)
    return false;
  box->offset = begin;
  box->width = end - begin;
  gs_box_simplify(box);
  return true;
}

int64_t gs_box_bytes(const gs_box *box) {
  int64_t bytes = box->width;
  for (int i = 0; i < box->rank; i++)
    if (__builtin_mul_overflow(bytes, box->steps[i].count, &bytes))
      return INT64_MAX;
  return bytes;
}

int64_t gs_box_end(const gs_box *box) {
  return box->offset + gs_box_extent(box, box->rank);
}

static int64_t column_of(const gs_box *box, int rank, int64_t distance) {
  if (distance < 0 || distance >= gs_box_extent(box, rank))
    return -1;
  if (rank == 0)
    return distance;
  // Rows can interleave, so every row that spans the byte is tried.
  gs_step step = box->steps[rank - 1];
  int64_t column = -1;
  int64_t row = distance / step.stride < step.count ? distance / step.stride : step.count - 1;
  for (; column < 0 && row >= 0 && distance - row * step.stride < gs_box_extent(box, rank - 1);
       row--)
    column = column_of(box, rank - 1, distance - row * step.stride);
  return column;
}

int64_t gs_box_column(const gs_box *box, int64_t offset) {
  return column_of(box, box->rank, offset - box->offset);
}

int64_t gs_gcd(int64_t a, int64_t b) {
  return b == 0 ? llabs(a) : gs_gcd(b, a % b);
}
