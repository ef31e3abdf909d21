#include "slabs.h"

static CUdeviceptr layer(const slabs *grid, const slab *own, int buffer, int index) {
  return own->buffers[buffer] + index * grid->layer_cells * sizeof(float);
}

void slabs_scatter(slabs *grid, const float *cells, size_t layer_cells, int layers) {
  CHECK(layers - 2 >= grid->devices.count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
  grid->layer_cells = layer_cells;
  for (int i = 0; i < grid->devices.count; i++) {
    share inner = team_share(&grid->devices, i, layers - 2);
    slab *own = &grid->of[i];
    *own = (slab){.first_layer = inner.first, .layers = (int)inner.count + 2};
    for (int buffer = 0; buffer < 2; buffer++)
      own->buffers[buffer] =
          team_copy(team_use(&grid->devices, i), cells + inner.first * layer_cells,
                    own->layers * layer_cells);
  }
}

void slabs_gather(slabs *grid, float *cells, int steps_taken) {
  for (int i = 0; i < grid->devices.count; i++) {
    const slab *own = &grid->of[i];
    team_download(team_use(&grid->devices, i), cells + (own->first_layer + 1) * grid->layer_cells,
                  layer(grid, own, steps_taken % 2, 1), (own->layers - 2) * grid->layer_cells);
  }
}

void slabs_wait_for_halos(const slabs *grid, int index, int step) {
  team_wait_for_neighbours(&grid->devices, index, 1 - step % 2);
}

void slabs_push_halos(const slabs *grid, int index, int step) {
  const slab *own = &grid->of[index];
  CUstream stream = grid->devices.members[index].stream;
  size_t bytes = grid->layer_cells * sizeof(float);
  int out = 1 - step % 2;
  if (index > 0)
    CHECK(cuMemcpyDtoDAsync(layer(grid, own - 1, out, own[-1].layers - 1), layer(grid, own, out, 1),
                            bytes, stream));
  if (index < grid->devices.count - 1)
    CHECK(cuMemcpyDtoDAsync(layer(grid, own + 1, out, 0), layer(grid, own, out, own->layers - 2),
                            bytes, stream));
  team_mark(&grid->devices, index, step % 2);
}
