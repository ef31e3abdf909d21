#include "analysis-db/box.h"

#include <stdlib.h>

static int by_stride(const void *left, const void *right) {
  int64_t a = ((const gs_step *)left)->stride, b = ((const gs_step *)right)->stride;
  return (a > b) - (a < b);
}

void gs_box_simplify(gs_box *box) {
  qsort(box->steps, box->rank, sizeof box->steps[0], by_stride);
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

static int64_t extent(const gs_box *box, int rank) {
  int64_t bytes = box->width;
  for (int i = 0; i < rank; i++)
    bytes += box->steps[i].stride * (box->steps[i].count - 1);
  return bytes;
}

int64_t gs_box_end(const gs_box *box) {
  return box->offset + extent(box, box->rank);
}

static int64_t column_of(const gs_box *box, int rank, int64_t distance) {
  if (distance < 0 || distance >= extent(box, rank))
    return -1;
  if (rank == 0)
    return distance;
  // Rows can interleave, so every row that spans the byte is tried.
  gs_step step = box->steps[rank - 1];
  int64_t column = -1;
  int64_t row = distance / step.stride < step.count ? distance / step.stride : step.count - 1;
  for (; column < 0 && row >= 0 && distance - row * step.stride < extent(box, rank - 1); row--)
    column = column_of(box, rank - 1, distance - row * step.stride);
  return column;
}

int64_t gs_box_column(const gs_box *box, int64_t offset) {
  return column_of(box, box->rank, offset - box->offset);
}
