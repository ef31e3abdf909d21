#include "sample.h"

#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_THREADS = 16, LEAST_FOR_A_THREAD = 1 << 20, FLOATS_IN_A_PAGE = 1024 };

static bool is_dry_run(void) {
  return getenv("SAMPLE_DRY_RUN") != NULL;
}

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

typedef struct range {
  float *values;
  size_t first, end;
  unsigned seed;
  unsigned long long sum;
} range;

/// Shares `whole` out among threads, or gigabytes would take longer than the timed work. Returns
/// the total of the ranges' sums.
static unsigned long long in_parallel(void *(*work)(void *), range whole) {
  size_t count = whole.end / LEAST_FOR_A_THREAD + 1, cores = sysconf(_SC_NPROCESSORS_ONLN);
  count = count < cores ? count : cores;
  count = count < MOST_THREADS ? count : MOST_THREADS;
  range ranges[MOST_THREADS];
  pthread_t threads[MOST_THREADS];
  bool started[MOST_THREADS];
  for (size_t i = 0; i < count; i++) {
    ranges[i] = whole;
    ranges[i].first = whole.end * i / count;
    ranges[i].end = whole.end * (i + 1) / count;
    started[i] = i + 1 < count && pthread_create(&threads[i], NULL, work, &ranges[i]) == 0;
    if (!started[i])
      work(&ranges[i]);
  }
  for (size_t i = 0; i < count; i++) {
    if (started[i])
      pthread_join(threads[i], NULL);
    whole.sum += ranges[i].sum;
  }
  return whole.sum;
}

static void *touch(void *state) {
  const range *own = state;
  for (size_t i = own->first; i < own->end; i += FLOATS_IN_A_PAGE)
    own->values[i] = 0;
  return NULL;
}

/// A linear congruential sequence, entered at `first` by squaring its step.
static void *randomise(void *state) {
  const range *own = state;
  const unsigned factor = 1664525, addend = 1013904223;
  unsigned seed = own->seed, times = factor, plus = addend;
  for (size_t skipped = own->first; skipped > 0; skipped /= 2) {
    if (skipped % 2)
      seed = seed * times + plus;
    plus *= times + 1;
    times *= times;
  }
  for (size_t i = own->first; i < own->end; i++) {
    seed = seed * factor + addend;
    own->values[i] = (float)(seed >> 8) / (1 << 24);
  }
  return NULL;
}

static float *filled(size_t count, void *(*fill)(void *), unsigned seed) {
  float *values = calloc(count, sizeof *values);
  if (!values) {
    perror("calloc");
    exit(1);
  }
  if (!is_dry_run())
    in_parallel(fill, (range){.values = values, .end = count, .seed = seed});
  return values;
}

float *new_floats(size_t count) {
  return filled(count, touch, 0);
}

float *random_floats(size_t count, unsigned seed) {
  return filled(count, randomise, seed);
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

double microseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e6 * (double)time.tv_sec + 1e-3 * (double)time.tv_nsec;
}

void print_time(const char *label, double time) {
  printf("microseconds %s: %.3f\n", label, time);
}

/// getrusage would count the peak of the process that started this one too.
static void end_if_dry_run(void) {
  if (!is_dry_run())
    return;
  FILE *status = fopen("/proc/self/status", "r");
  char line[256];
  while (status && fgets(line, sizeof line, status))
    if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
      printf("peak kibibytes: %ld\n", strtol(line + strlen("VmHWM:"), NULL, 10));
  if (status)
    fclose(status);
  exit(0);
}

static double time_range(int first, int end, step_function *step, action *wait, void *state) {
  double start = microseconds();
  for (int index = first; index < end; index++)
    step(state, index);
  wait(state);
  return microseconds() - start;
}

step_times time_steps(int steps, step_function *step, action *wait, void *state) {
  int half = steps / 2;
  double early = time_range(0, half, step, wait, state);
  double late = time_range(half, steps, step, wait, state);
  return (step_times){late / (steps - half), (early + late) / steps};
}

void run_steps(int steps, step_function *step, action *wait, void *state) {
  step_times times = time_steps(steps, step, wait, state);
  print_time("a step", times.second_half);
  print_time("a step, whole run", times.whole_run);
  end_if_dry_run();
}

void run_passes(int passes, action *prepare, int steps, step_function *step, action *wait,
                void *state) {
  double latest = 0, total = 0;
  for (int pass = 0; pass < passes; pass++) {
    prepare(state);
    wait(state);
    total += latest = time_range(0, steps, step, wait, state) / steps;
    if (pass == 0)
      print_time("a step, first pass", latest);
  }
  print_time("a step", latest);
  print_time("a step, whole run", total / passes);
  end_if_dry_run();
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

/// A sum of a hash of each value and its place, so it does not depend on the number of threads.
static void *hash(void *state) {
  range *own = state;
  unsigned long long sum = 0;
  for (size_t i = own->first; i < own->end; i++) {
    unsigned bits = 0;
    memcpy(&bits, &own->values[i], sizeof bits);
    unsigned long long mixed = (i << 32 | bits) * 0x9E3779B97F4A7C15;
    sum += (mixed ^ mixed >> 29) * (2 * i + 1);
  }
  own->sum = sum;
  return NULL;
}

void print_checksum(const float *values, size_t count) {
  printf("checksum: %016llx\n",
         in_parallel(hash, (range){.values = (float *)values, .end = count}));
}
