// What the samples share. They are plain single-GPU programs that know nothing of gridsplit.
// With SAMPLE_DRY_RUN set, a sample leaves its input unwritten, and after its timed steps prints
// its peak memory and exits with no check. That is for timing the host side alone.
#pragma once

#include <cuda.h>
#include <stdbool.h>

#define CHECK(call) check((call), #call)
void check(CUresult result, const char *call);

/// Argument `index` as a positive number, or `fallback` if there are not that many.
int number_argument(int argc, char **argv, int index, int fallback);

/// Makes a context on the first GPU.
void open_gpu(void);

/// Loads a kernel from a PTX file that lies beside the program.
CUfunction load_kernel(const char *file, const char *name);

/// Zeros, in pages that have been touched.
float *new_floats(size_t count);
/// In [0, 1), and the same on every run.
float *random_floats(size_t count, unsigned seed);

CUdeviceptr upload(const float *values, size_t count);
float *download(CUdeviceptr address, size_t count);

static inline unsigned blocks_for(int threads, int block) {
  return (threads + block - 1) / block;
}

/// Visits all of a small result, and about `most` places of a large one.
static inline size_t checking_stride(size_t count, size_t most) {
  return count / most | 1;
}

double microseconds(void);
void print_time(const char *label, double time);

typedef void step_function(void *state, int index);
typedef void action(void *state);

/// In microseconds a step.
typedef struct step_times {
  double second_half, whole_run;
} step_times;

step_times time_steps(int steps, step_function *step, action *wait, void *state);
/// Prints what time_steps gives.
void run_steps(int steps, step_function *step, action *wait, void *state);
/// For steps that differ, so that half of them says little: runs all of them `passes` times, each
/// after an untimed `prepare`. Prints the time a step of the first pass, the last, and all.
void run_passes(int passes, action *prepare, int steps, step_function *step, action *wait,
                void *state);
void wait_for_gpu(void *unused);

/// Exits with a message unless `got` is within rounding of `expected`.
void expect_close(float got, double expected, size_t index);

/// Prints a hash of the result's bits, so that runs can be compared.
void print_checksum(const float *values, size_t count);
