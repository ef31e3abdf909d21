// Jacobi relaxation as it is usually written for several GPUs: a slab of rows a device, halos
// pushed to the neighbours, and the devices' norms added on the host after each step. usage:
// jacobi_by_hand DEVICES WIDTH HEIGHT STEPS
#include "../stencil/stencil.h"
#include "slabs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct solver {
  slabs grid;
  int width;
  double squares;
} solver;

static void relax(void *state, int step) {
  solver *s = state;
  for (int i = 0; i < s->grid.devices.count; i++) {
    member *self = team_start_sums(&s->grid.devices, i, sizeof(double));
    slab *own = &s->grid.of[i];
    slabs_wait_for_halos(&s->grid, i, step);
    void *arguments[] = {&own->buffers[step % 2], &own->buffers[1 - step % 2], &s->width,
                         &own->layers, &self->sums};
    CHECK(cuLaunchKernel(self->kernel, blocks_for(s->width, BLOCK_WIDTH),
                         blocks_for(own->layers - 1, BLOCK_HEIGHT), 1, BLOCK_WIDTH, BLOCK_HEIGHT, 1,
                         0, self->stream, arguments, NULL));
    slabs_push_halos(&s->grid, i, step);
    team_fetch_sums(self, sizeof(double));
  }
  s->squares = team_total(&s->grid.devices);
}

int main(int argc, char **argv) {
  static solver s;
  s.width = number_argument(argc, argv, 2, 200);
  int height = number_argument(argc, argv, 3, s.width), steps = number_argument(argc, argv, 4, 20);
  size_t count = (size_t)s.width * height;
  float *cells = random_floats(count, STENCIL_SEED);

  team_open(&s.grid.devices, argc > 1 ? argv[1] : "all", "jacobi.ptx", "relax");
  slabs_scatter(&s.grid, cells, s.width, height);
  run_steps(steps, relax, team_wait, &s);

  slabs_gather(&s.grid, cells, steps);
  printf("norm: %.6g\n", sqrt(s.squares));
  print_checksum(cells, count);
  free(cells);
}
