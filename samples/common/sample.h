// What the samples share. They are plain single-GPU programs that know nothing of gridsplit.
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

float *new_floats(size_t count);
/// In [0, 1), and the same on every run.
float *random_floats(size_t count, unsigned seed);

CUdeviceptr upload(const float *values, size_t count);
float *download(CUdeviceptr address, size_t count);

static inline unsigned blocks_for(int threads, int block) {
  return (threads + block - 1) / block;
}

/// Runs `step` for each of `steps` and prints the time a step of the second half.
void run_steps(int steps, void (*step)(void *state, int index), void (*wait)(void *state),
               void *state);
void wait_for_gpu(void *unused);

/// Exits with a message unless `got` is within rounding of `expected`.
void expect_close(float got, double expected, size_t index);

/// Prints a hash of the result's bits, so that runs can be compared.
void print_checksum(const float *values, size_t count);
