// Plain C, which calls the runtime API on memory that the kernels have spread over the devices.
#include "scale.h"

#include <cuda_runtime_api.h>
#include <stdio.h>

enum { COUNT = 4099 };

int main(void) {
  static int cells[COUNT];
  int *in = NULL, *out = NULL;
  for (int i = 0; i < COUNT; i++)
    cells[i] = i;
  if (cudaMalloc((void **)&in, sizeof cells) || cudaMalloc((void **)&out, sizeof cells) ||
      cudaMemcpy(in, cells, sizeof cells, cudaMemcpyHostToDevice))
    return 1;
  scale(in, out, COUNT);
  scale(out, in, COUNT);
  if (cudaGetLastError() || cudaMemcpy(cells, in, sizeof cells, cudaMemcpyDeviceToHost))
    return 1;
  for (int i = 0; i < COUNT; i++)
    if (cells[i] != 9 * i)
      return printf("cell %d is %d\n", i, cells[i]);
  return puts("PASS") < 0;
}
