// usage: matmul [naive|tiled] [ROWS [INNER [COLUMNS]]]
#include "../common/sample.h"

#include <stdio.h>
#include <stdlib.h>

enum { TILE = 16, MOST_CHECKED_PRODUCTS = 500000000 };

typedef struct product {
  CUfunction kernel;
  CUdeviceptr a, b, c;
  int rows, inner, columns;
} product;

static void multiply(void *state, int step) {
  (void)step;
  product *p = state;
  void *arguments[] = {&p->a, &p->b, &p->c, &p->rows, &p->inner, &p->columns};
  CHECK(cuLaunchKernel(p->kernel, blocks_for(p->columns, TILE), blocks_for(p->rows, TILE), 1, TILE,
                       TILE, 1, 0, NULL, arguments, NULL));
}

/// Checks every element, or an even sample of a large product.
static void verify(const product *p, const float *a, const float *b, const float *c) {
  size_t count = (size_t)p->rows * p->columns;
  for (size_t i = 0; i < count; i += count * p->inner / MOST_CHECKED_PRODUCTS | 1) {
    double sum = 0;
    for (size_t k = 0; k < (size_t)p->inner; k++)
      sum += (double)a[i / p->columns * p->inner + k] * b[k * p->columns + i % p->columns];
    expect_close(c[i], sum, i);
  }
}

int main(int argc, char **argv) {
  product p = {.rows = number_argument(argc, argv, 2, 300)};
  p.inner = number_argument(argc, argv, 3, p.rows);
  p.columns = number_argument(argc, argv, 4, p.rows);
  size_t a_count = (size_t)p.rows * p.inner, b_count = (size_t)p.inner * p.columns;
  size_t c_count = (size_t)p.rows * p.columns;
  float *a = random_floats(a_count, 1), *b = random_floats(b_count, 2);

  open_gpu();
  p.kernel = load_kernel("matmul.ptx", argc > 1 ? argv[1] : "naive");
  p.a = upload(a, a_count);
  p.b = upload(b, b_count);
  CHECK(cuMemAlloc(&p.c, c_count * sizeof(float)));
  run_steps(1, multiply, wait_for_gpu, &p);

  float *c = download(p.c, c_count);
  verify(&p, a, b, c);
  print_checksum(c, c_count);
  puts("PASS");
  free(a);
  free(b);
  free(c);
}
