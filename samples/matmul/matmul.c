// A matrix product, timed from host arrays and back.
// usage: matmul [naive|tiled] [ROWS [INNER [COLUMNS]]]
#include "matmul.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_CHECKED_PRODUCTS = 20000000 };

/// Checks every element, or an even sample of a large product.
static void verify(const product *p, const float *a, const float *b, const float *c) {
  size_t count = (size_t)p->rows * p->columns;
  for (size_t i = 0; i < count; i += checking_stride(count * p->inner, MOST_CHECKED_PRODUCTS)) {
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
  float *a = random_floats(a_count, A_SEED), *b = random_floats(b_count, B_SEED);
  float *c = new_floats(c_count);

  open_gpu();
  CUfunction kernel = load_kernel("matmul.ptx", argc > 1 ? argv[1] : "naive");
  allocate_product(&p);
  double start = microseconds();
  CHECK(cuMemcpyHtoD(p.a, a, a_count * sizeof *a));
  CHECK(cuMemcpyHtoD(p.b, b, b_count * sizeof *b));
  launch_product(&p, kernel, NULL);
  CHECK(cuMemcpyDtoH(c, p.c, c_count * sizeof *c));
  print_time("one shot", microseconds() - start);

  verify(&p, a, b, c);
  print_checksum(c, c_count);
  puts("PASS");
  free(a);
  free(b);
  free(c);
}
