// The five-point stencil as it is usually written for several GPUs: one host thread, a slab of rows
// and a stream a device, and halo rows pushed to the neighbours after each step.
// With WITH_NORM it is jacobi_by_hand, whose host also adds up the devices' norms after each step.
// usage: stencil_by_hand DEVICES WIDTH HEIGHT STEPS
#include "../stencil/stencil.h"
#include "team.h"

#include <stdlib.h>

#ifndef WITH_NORM
#define WITH_NORM 0
#endif

typedef struct slab {
  int first_row; ///< Of the whole grid. It is a halo row, and so is the last.
  int rows;
  CUdeviceptr buffers[2];
} slab;

typedef struct grid {
  team devices;
  int width;
  double squares;
  slab slabs[MOST_MEMBERS];
} grid;

static CUdeviceptr row(const grid *g, int device, int buffer, int index) {
  return g->slabs[device].buffers[buffer] + (size_t)index * g->width * sizeof(float);
}

static void relax(void *state, int step) {
  grid *g = state;
  int in = step % 2, out = 1 - in, last = g->devices.count - 1;
  size_t row_bytes = g->width * sizeof(float);
  for (int i = 0; i <= last; i++) {
    member *self =
        WITH_NORM ? team_start_sums(&g->devices, i, sizeof(double)) : team_use(&g->devices, i);
    slab *own = &g->slabs[i];
    team_wait_for_neighbours(&g->devices, i, out);
    void *arguments[] = {&own->buffers[in], &own->buffers[out], &g->width, &own->rows, &self->sums};
    CHECK(cuLaunchKernel(self->kernel, blocks_for(g->width, BLOCK_WIDTH),
                         blocks_for(own->rows - 1, BLOCK_HEIGHT), 1, BLOCK_WIDTH, BLOCK_HEIGHT, 1,
                         0, self->stream, arguments, NULL));
    if (i > 0)
      CHECK(cuMemcpyDtoDAsync(row(g, i - 1, out, own[-1].rows - 1), row(g, i, out, 1), row_bytes,
                              self->stream));
    if (i < last)
      CHECK(cuMemcpyDtoDAsync(row(g, i + 1, out, 0), row(g, i, out, own->rows - 2), row_bytes,
                              self->stream));
    CHECK(cuEventRecord(self->done[in], self->stream));
    if (WITH_NORM)
      team_fetch_sums(self, sizeof(double));
  }
  if (WITH_NORM)
    g->squares = team_total(&g->devices);
}

int main(int argc, char **argv) {
  static grid g;
  g.width = number_argument(argc, argv, 2, 1000);
  int height = number_argument(argc, argv, 3, g.width), steps = number_argument(argc, argv, 4, 20);
  size_t count = (size_t)g.width * height;
  float *cells = random_floats(count, STENCIL_SEED);

  team_open(&g.devices, argc > 1 ? argv[1] : "all", WITH_NORM ? "jacobi.ptx" : "stencil.ptx",
            WITH_NORM ? "relax" : "stencil5");
  for (int i = 0; i < g.devices.count; i++) {
    slab *own = &g.slabs[i];
    own->first_row = (int)((long)(height - 2) * i / g.devices.count);
    own->rows = (int)((long)(height - 2) * (i + 1) / g.devices.count) - own->first_row + 2;
    for (int buffer = 0; buffer < 2; buffer++)
      own->buffers[buffer] =
          team_copy(team_use(&g.devices, i), cells + (size_t)own->first_row * g.width,
                    (size_t)own->rows * g.width);
  }
  run_steps(steps, relax, team_wait, &g);

  for (int i = 0; i < g.devices.count; i++)
    team_download(team_use(&g.devices, i), cells + (size_t)(g.slabs[i].first_row + 1) * g.width,
                  row(&g, i, steps % 2, 1), (size_t)(g.slabs[i].rows - 2) * g.width);
  print_checksum(cells, count);
  free(cells);
}
