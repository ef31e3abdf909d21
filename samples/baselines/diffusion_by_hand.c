// The five- and seven-point stencils as they are usually written for several GPUs: one host thread,
// a slab and a stream a device, and halos pushed to the neighbours after each step.
// It takes the first of its steps that way and the rest by replaying a graph of the same calls, so
// that one checksum covers both. Then it times both ways with no exchange, as a floor.
// usage: diffusion_by_hand DEVICES WIDTH HEIGHT DEPTH STEPS
#include "../stencil/stencil.h"
#include "slabs.h"

#include <stdlib.h>

/// Plain launches need no long run to settle, and can be ten times slower than a graph.
enum { STEPS_IN_A_GRAPH = 20, MOST_PLAIN_STEPS = 3000 };

typedef struct solver {
  slabs grid;
  int width, height, depth;
  bool exchanges;
  CUgraphExec graph;
} solver;

static void launch(solver *s, const member *self, slab *own, int step) {
  bool is_flat = s->depth == 1;
  void *arguments[] = {&own->buffers[step % 2], &own->buffers[1 - step % 2], &s->width,
                       is_flat ? &own->layers : &s->height, &own->layers};
  CHECK(cuLaunchKernel(self->kernel, blocks_for(s->width, BLOCK_WIDTH),
                       blocks_for((is_flat ? own->layers : s->height) - 1, BLOCK_HEIGHT),
                       is_flat ? 1 : own->layers - 1, BLOCK_WIDTH, BLOCK_HEIGHT, 1, 0, self->stream,
                       arguments, NULL));
}

static void relax(void *state, int step) {
  solver *s = state;
  for (int i = 0; i < s->grid.devices.count; i++) {
    const member *self = team_use(&s->grid.devices, i);
    if (s->exchanges)
      slabs_wait_for_halos(&s->grid, i, step);
    launch(s, self, &s->grid.of[i], step);
    if (s->exchanges)
      slabs_push_halos(&s->grid, i, step);
  }
}

static void replay(void *state, int index) {
  solver *s = state;
  (void)index;
  CHECK(cuGraphLaunch(s->graph, team_use(&s->grid.devices, 0)->stream));
}

static void run_graphs(solver *s, const char *label, int first_step, int graphs) {
  if (graphs == 0)
    return;
  s->graph = team_capture(&s->grid.devices, first_step, STEPS_IN_A_GRAPH, relax);
  print_time(label, time_steps(graphs, replay, team_wait, s).second_half / STEPS_IN_A_GRAPH);
  CHECK(cuGraphExecDestroy(s->graph));
}

int main(int argc, char **argv) {
  static solver s = {.exchanges = true};
  s.width = number_argument(argc, argv, 2, 50);
  s.height = number_argument(argc, argv, 3, s.width);
  s.depth = number_argument(argc, argv, 4, s.width);
  int steps = number_argument(argc, argv, 5, 100);
  int graphs =
      (steps - (steps / 2 < MOST_PLAIN_STEPS ? steps / 2 : MOST_PLAIN_STEPS)) / STEPS_IN_A_GRAPH;
  int plain_steps = steps - graphs * STEPS_IN_A_GRAPH, layers = s.depth == 1 ? s.height : s.depth;
  size_t count = (size_t)s.width * s.height * s.depth;
  float *cells = random_floats(count, STENCIL_SEED);

  team_open(&s.grid.devices, argc > 1 ? argv[1] : "all", "diffusion.ptx",
            s.depth == 1 ? "five_points" : "seven_points");
  slabs_scatter(&s.grid, cells, count / layers, layers);
  run_steps(plain_steps, relax, team_wait, &s);
  run_graphs(&s, "a step by graph", plain_steps, graphs);
  slabs_gather(&s.grid, cells, steps);
  print_checksum(cells, count);
  free(cells);

  if (s.grid.devices.count > 1) {
    s.exchanges = false;
    print_time("a step with no exchange",
               time_steps(plain_steps, relax, team_wait, &s).second_half);
    run_graphs(&s, "a step by graph with no exchange", 0, plain_steps / STEPS_IN_A_GRAPH);
  }
}
