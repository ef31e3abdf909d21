// What the matrix product and its hand-written multi-GPU version share.
#pragma once

#include "../common/sample.h"

enum { TILE = 16, A_SEED = 1, B_SEED = 2 };

typedef struct product {
  CUdeviceptr a, b, c;
  int rows, inner, columns;
} product;

static inline void allocate_product(product *p) {
  CHECK(cuMemAlloc(&p->a, sizeof(float) * p->rows * p->inner));
  CHECK(cuMemAlloc(&p->b, sizeof(float) * p->inner * p->columns));
  CHECK(cuMemAlloc(&p->c, sizeof(float) * p->rows * p->columns));
}

static inline void launch_product(product *p, CUfunction kernel, CUstream stream) {
  void *arguments[] = {&p->a, &p->b, &p->c, &p->rows, &p->inner, &p->columns};
  CHECK(cuLaunchKernel(kernel, blocks_for(p->columns, TILE), blocks_for(p->rows, TILE), 1, TILE,
                       TILE, 1, 0, stream, arguments, NULL));
}
