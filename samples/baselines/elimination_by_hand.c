// Gaussian elimination as it is usually written for several GPUs: the rows are dealt out in turn,
// so that the shrinking work stays balanced, and each pivot row is broadcast. Every device fetches
// it on its own stream, so the copies run side by side. usage: elimination_by_hand DEVICES ORDER
// PASSES
#include "../elimination/problem.h"
#include "team.h"

#include <stdlib.h>

typedef struct system {
  team devices;
  int order;
  float *matrix;
  CUdeviceptr rows[MOST_MEMBERS], pivot_rows[MOST_MEMBERS];
} system_state;

/// How many of the matrix's first `end` rows the member has.
static int rows_before(const system_state *s, int index, int end) {
  return (end + s->devices.count - 1 - index) / s->devices.count;
}

static CUdeviceptr own_row(const system_state *s, int index, int row) {
  return s->rows[index] + sizeof(float) * row * s->order;
}

static void move_rows(system_state *s, bool uploads) {
  size_t row_bytes = sizeof(float) * s->order;
  for (int i = 0; i < s->devices.count; i++) {
    float *first = s->matrix + (size_t)i * s->order;
    size_t host_pitch = row_bytes * s->devices.count;
    CUDA_MEMCPY2D rows = {.srcMemoryType = uploads ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
                          .srcHost = first,
                          .srcDevice = s->rows[i],
                          .srcPitch = uploads ? host_pitch : row_bytes,
                          .dstMemoryType = uploads ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
                          .dstHost = first,
                          .dstDevice = s->rows[i],
                          .dstPitch = uploads ? row_bytes : host_pitch,
                          .WidthInBytes = row_bytes,
                          .Height = rows_before(s, i, s->order)};
    CHECK(cuMemcpy2DAsync(&rows, team_use(&s->devices, i)->stream));
  }
}

static void reset(void *state) {
  move_rows(state, true);
}

static void eliminate(void *state, int pivot) {
  system_state *s = state;
  int count = s->devices.count, owner = pivot % count;
  CUdeviceptr source = own_row(s, owner, pivot / count);
  size_t skipped = sizeof(float) * pivot, bytes = sizeof(float) * (s->order - pivot);
  // The owner of the next pivot row goes first, since all the others will wait for it.
  for (int turn = 1; turn <= count; turn++) {
    int i = (owner + turn) % count, first = rows_before(s, i, pivot + 1);
    int left = rows_before(s, i, s->order) - first;
    if (left == 0)
      continue;
    const member *self = team_use(&s->devices, i);
    CUdeviceptr rows = own_row(s, i, first), pivot_row = i == owner ? source : s->pivot_rows[i];
    if (i != owner) {
      CHECK(cuStreamWaitEvent(self->stream, s->devices.members[owner].done[0], 0));
      CHECK(cuMemcpyDtoDAsync(pivot_row + skipped, source + skipped, bytes, self->stream));
    }
    CHECK(cuLaunchKernel(self->kernel, blocks_for(s->order - pivot - 1, BLOCK_COLUMNS),
                         blocks_for(left, BLOCK_ROWS), 1, BLOCK_COLUMNS, BLOCK_ROWS, 1, 0,
                         self->stream, (void *[]){&rows, &left, &pivot_row, &s->order, &pivot},
                         NULL));
    if (turn == 1)
      team_mark(&s->devices, i, 0);
  }
}

int main(int argc, char **argv) {
  static system_state s;
  s.order = number_argument(argc, argv, 2, 100);
  s.matrix = new_matrix(s.order);
  team_open(&s.devices, argc > 1 ? argv[1] : "all", "elimination_by_hand.ptx", "eliminate_rows");
  for (int i = 0; i < s.devices.count; i++) {
    s.rows[i] = team_allocate(&s.devices, i, (size_t)rows_before(&s, i, s.order) * s.order);
    s.pivot_rows[i] = team_allocate(&s.devices, i, s.order);
  }
  run_passes(number_argument(argc, argv, 3, 2), reset, s.order - 1, eliminate, team_wait, &s);

  move_rows(&s, false);
  team_wait(&s);
  print_checksum(s.matrix, (size_t)s.order * s.order);
  free(s.matrix);
}
