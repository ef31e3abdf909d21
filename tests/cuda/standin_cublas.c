// Enough of cuBLAS for the emulator. Like the real one, it opens the driver itself, uses the
// program's addresses in the current context, and returns before its work is done.
#include <cuda.h>
#include <dlfcn.h>
#include <stdlib.h>

#define DRIVER(name) ((__typeof__(&name))dlsym(driver, QUOTE(name)))
#define QUOTE(name) #name

static void *driver;

int cublasCreate_v2(void **handle) {
  *handle = driver = dlopen(EMULATOR_PATH, RTLD_NOW);
  return !driver;
}

int cublasDestroy_v2(void *handle) {
  return handle != driver;
}

int cublasSaxpy_v2(void *handle, int count, const float *alpha, const float *x, int x_step,
                   float *y, int y_step) {
  size_t bytes = count * sizeof(float);
  float *values = malloc(2 * bytes);
  int failed = handle != driver || x_step != 1 || y_step != 1 || !values ||
               DRIVER(cuMemcpyDtoHAsync)(values, (CUdeviceptr)x, bytes, NULL) ||
               DRIVER(cuMemcpyDtoHAsync)(values + count, (CUdeviceptr)y, bytes, NULL) ||
               DRIVER(cuStreamSynchronize)(NULL);
  for (int i = 0; !failed && i < count; i++)
    values[i] = *alpha * values[i] + values[count + i];
  failed = failed || DRIVER(cuMemcpyHtoDAsync)((CUdeviceptr)y, values, bytes, NULL);
  free(values);
  return failed;
}
