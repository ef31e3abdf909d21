// usage: stencil [5|25] [WIDTH [HEIGHT [STEPS]]]
#include "stencil.h"
#include "../common/sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double most_checked_reads = 2e9;

typedef struct grid {
  CUfunction kernel;
  CUdeviceptr buffers[2];
  int points, width, height;
} grid;

static void relax(void *state, int step) {
  grid *g = state;
  void *arguments[] = {&g->buffers[step % 2], &g->buffers[1 - step % 2], &g->width, &g->height};
  CHECK(cuLaunchKernel(g->kernel, blocks_for(g->width, BLOCK_WIDTH),
                       blocks_for(g->height, BLOCK_HEIGHT), 1, BLOCK_WIDTH, BLOCK_HEIGHT, 1, 0,
                       NULL, arguments, NULL));
}

static float average(const grid *g, const float *cell) {
  if (g->points == 5)
    return 0.2F * (cell[-g->width] + cell[-1] + cell[0] + cell[1] + cell[g->width]);
  float sum = 0;
  for (int dy = -2; dy <= 2; dy++)
    for (int dx = -2; dx <= 2; dx++)
      sum += cell[dy * g->width + dx];
  return 0.04F * sum;
}

/// Runs `steps` on the CPU from `cells`, which it frees, and compares.
static void verify(const grid *g, float *cells, int steps, const float *result) {
  size_t count = (size_t)g->width * g->height;
  int reach = g->points == 5 ? 1 : 2;
  float *next = memcpy(new_floats(count), cells, count * sizeof *cells);
  for (int step = 0; step < steps; step++) {
    for (int y = reach; y < g->height - reach; y++)
      for (int x = reach; x < g->width - reach; x++)
        next[(size_t)y * g->width + x] = average(g, &cells[(size_t)y * g->width + x]);
    float *old = cells;
    cells = next;
    next = old;
  }
  for (size_t i = 0; i < count; i++)
    expect_close(result[i], cells[i], i);
  free(cells);
  free(next);
}

/// Repeats the last step on the CPU, for an even sample of the cells.
static void verify_last_step(const grid *g, const float *before, const float *result) {
  size_t count = (size_t)g->width * g->height;
  int reach = g->points == 5 ? 1 : 2;
  for (size_t i = 0; i < count; i += checking_stride(count, MOST_CHECKED_CELLS)) {
    bool moves =
        is_inner(i % g->width, g->width, reach) && is_inner(i / g->width, g->height, reach);
    expect_close(result[i], moves ? average(g, &before[i]) : before[i], i);
  }
}

int main(int argc, char **argv) {
  grid g = {.points = number_argument(argc, argv, 1, 5),
            .width = number_argument(argc, argv, 2, 1000)};
  g.height = number_argument(argc, argv, 3, g.width);
  int steps = number_argument(argc, argv, 4, 20);
  if (g.points != 5 && g.points != 25) {
    fputs("the stencil has 5 or 25 points\n", stderr);
    return 2;
  }
  size_t count = (size_t)g.width * g.height;
  float *start = random_floats(count, STENCIL_SEED);

  open_gpu();
  g.kernel = load_kernel("stencil.ptx", g.points == 5 ? "stencil5" : "stencil25");
  g.buffers[0] = upload(start, count);
  g.buffers[1] = upload(start, count);
  run_steps(steps, relax, wait_for_gpu, &g);

  float *result = download(g.buffers[steps % 2], count);
  if ((double)count * g.points * steps <= most_checked_reads) {
    verify(&g, start, steps, result);
  } else {
    CHECK(cuMemcpyDtoH(start, g.buffers[1 - steps % 2], count * sizeof *start));
    verify_last_step(&g, start, result);
    free(start);
  }
  print_checksum(result, count);
  puts("PASS");
  free(result);
}
