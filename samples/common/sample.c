#include "sample.h"

#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void check(CUresult result, const char *call) {
  if (result == CUDA_SUCCESS)
    return;
  const char *name = NULL;
  cuGetErrorName(result, &name);
  fprintf(stderr, "%s failed: %s\n", call, name ? name : "unknown error");
  exit(1);
}

int number_argument(int argc, char **argv, int index, int fallback) {
  if (index >= argc)
    return fallback;
  char *end = NULL;
  long number = strtol(argv[index], &end, 10);
  if (*end || number < 1 || number > INT_MAX) {
    fprintf(stderr, "expected a positive number, not '%s'\n", argv[index]);
    exit(2);
  }
  return (int)number;
}

void open_gpu(void) {
  CUdevice device = 0;
  CUcontext context = NULL;
  CHECK(cuInit(0));
  CHECK(cuDeviceGet(&device, 0));
  CHECK(cuCtxCreate(&context, NULL, 0, device));
}

CUfunction load_kernel(const char *file, const char *name) {
  char program[PATH_MAX], path[2 * PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", realpath("/proc/self/exe", program) ? dirname(program) : ".",
           file);
  CUmodule module = NULL;
  CUfunction function = NULL;
  CHECK(cuModuleLoad(&module, path));
  CHECK(cuModuleGetFunction(&function, module, name));
  return function;
}

float *new_floats(size_t count) {
  float *values = calloc(count, sizeof *values);
  if (!values) {
    perror("calloc");
    exit(1);
  }
  return values;
}

float *random_floats(size_t count, unsigned seed) {
  float *values = new_floats(count);
  for (size_t i = 0; i < count; i++) {
    seed = seed * 1664525 + 1013904223;
    values[i] = (float)(seed >> 8) / (1 << 24);
  }
  return values;
}

CUdeviceptr upload(const float *values, size_t count) {
  CUdeviceptr address = 0;
  CHECK(cuMemAlloc(&address, count * sizeof *values));
  CHECK(cuMemcpyHtoD(address, values, count * sizeof *values));
  return address;
}

float *download(CUdeviceptr address, size_t count) {
  float *values = new_floats(count);
  CHECK(cuMemcpyDtoH(values, address, count * sizeof *values));
  return values;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void run_steps(int steps, void (*step)(void *state, int index), void (*wait)(void *state),
               void *state) {
  int untimed = steps / 2;
  double start = 0;
  for (int index = 0; index < steps; index++) {
    if (index == untimed) {
      wait(state);
      start = now();
    }
    step(state, index);
  }
  wait(state);
  printf("microseconds a step: %.1f\n", 1e6 * (now() - start) / (steps - untimed));
}

void wait_for_gpu(void *unused) {
  (void)unused;
  CHECK(cuCtxSynchronize());
}

void expect_close(float got, double expected, size_t index) {
  if (fabs(got - expected) <= 1e-4 * (1 + fabs(expected)))
    return;
  printf("FAIL: element %zu is %.9g, not %.9g\n", index, got, expected);
  exit(1);
}

void print_checksum(const float *values, size_t count) {
  unsigned long long hash = count;
  for (size_t i = 0; i < count; i++) {
    unsigned bits = 0;
    memcpy(&bits, &values[i], sizeof bits);
    hash = (hash ^ bits) * 0x100000001B3;
  }
  printf("checksum: %016llx\n", hash);
}
