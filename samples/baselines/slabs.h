// A grid that is cut into a slab of layers a device: rows in two dimensions, planes in three.
#pragma once

#include "team.h"

typedef struct slab {
  size_t first_layer; ///< Of the whole grid. It is a halo, and so is the last.
  int layers;
  CUdeviceptr buffers[2]; ///< Even steps read the first and write the second.
} slab;

typedef struct slabs {
  team devices;
  size_t layer_cells;
  slab of[MOST_MEMBERS];
} slabs;

/// Fills both buffers of each member of the team, which is open.
void slabs_scatter(slabs *grid, const float *cells, size_t layer_cells, int layers);
void slabs_gather(slabs *grid, float *cells, int steps_taken);

/// These go before and after a member's launch, with its context current.
void slabs_wait_for_halos(const slabs *grid, int index, int step);
void slabs_push_halos(const slabs *grid, int index, int step);
