// Runs kernels k0, k1, ... of a PTX file split and whole, and compares all that they write.
// Under check=1 the emulator also holds every access against the footprint.
// usage: compare FILE.ptx
#include "samples/common/sample.h"
#include "support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The kernels get pointers to the middle, and no index of theirs goes this far.
enum { WORDS = 1 << 19, BYTES = WORDS * sizeof(float) };

typedef struct shape {
  unsigned grid[2], block[2];
  int n, m, p;
} shape;

static const shape shapes[] = {
    {{7, 1}, {5, 1}, 33, 3, 2}, {{3, 5}, {4, 2}, 13, 11, -4}, {{9, 2}, {3, 1}, 20, 1, 0}};

static float *run(CUfunction kernel, shape how, CUdeviceptr in, CUdeviceptr out,
                  const float *start) {
  CHECK(cuMemcpyHtoD(out, start, BYTES));
  CUdeviceptr middles[] = {in + BYTES / 2, out + BYTES / 2};
  void *arguments[] = {&middles[0], &middles[1], &how.n, &how.m, &how.p};
  CHECK(cuLaunchKernel(kernel, how.grid[0], how.grid[1], 1, how.block[0], how.block[1], 1, 0, NULL,
                       arguments, NULL));
  return download(out, WORDS);
}

static bool agree(const CUfunction kernels[2], shape how, CUdeviceptr out, const float *start) {
  // A fresh input, so that no earlier kernel has fetched what this one forgets to.
  CUdeviceptr in = upload(start, WORDS);
  void *split = run(kernels[0], how, in, out, start), *whole = run(kernels[1], how, in, out, start);
  bool same = memcmp(split, whole, BYTES) == 0;
  CHECK(cuMemFree(in));
  free(split);
  free(whole);
  return same;
}

int main(int argc, char **argv) {
  char *ptx = argc == 2 ? gs_read_file(argv[1]) : NULL;
  CUmodule modules[2];
  open_gpu();
  CHECK(cuModuleLoadData(&modules[0], ptx));
  for (char *line = ptx; line && (line = strstr(line, "// gridsplit-db"));)
    line[3] = 'x';
  CHECK(cuModuleLoadData(&modules[1], ptx));
  float *start = random_floats(WORDS, 1);
  CUdeviceptr out = upload(start, WORDS);
  for (int index = 0;; index++) {
    char name[16];
    CUfunction kernels[2];
    snprintf(name, sizeof name, "k%d", index);
    if (cuModuleGetFunction(&kernels[0], modules[0], name) != CUDA_SUCCESS)
      break;
    CHECK(cuModuleGetFunction(&kernels[1], modules[1], name));
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
      if (!agree(kernels, shapes[i], out, start)) {
        printf("FAIL: %s differs at shape %zu\n", name, i);
        exit(1);
      }
  }
  free(start);
  free(ptx);
}
