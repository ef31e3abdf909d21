// Indirect accesses that an inspector must follow, or must not be fooled by.
#include "to_device.h"

#include <cassert>
#include <cstdio>
#include <numeric>
#include <vector>

#define FLAT static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x)

constexpr int n = 4096, block = 64, blocks = n / block;

bool holds(const int *values, const std::vector<int> &expected) {
  std::vector<int> found(expected.size());
  return cudaMemcpy(found.data(), values, found.size() * sizeof(int), cudaMemcpyDeviceToHost) ==
             cudaSuccess &&
         found == expected;
}

std::vector<int> counting(int count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

// Without its stores, this loop never ends.
__global__ void halve(const int *slots, int *values, int *exponents) {
  for (int slot = slots[FLAT]; values[FLAT] >= 4; exponents[slot]++)
    values[slot] /= 2;
}

bool a_loop_that_its_stores_end() {
  int *pool = to_device(std::vector<int>(2 * n, 37)), *exponents = to_device(std::vector<int>(n));
  halve<<<blocks, block>>>(to_device(counting(n)), pool + n, exponents);
  return holds(exponents, std::vector<int>(n, 4));
}

// Before the launch, the links lead far astray.
__global__ void link_and_walk(int *links, int *ends) {
  int node = FLAT;
  links[node] = threadIdx.x ? node - 1 : -1;
  __syncthreads();
  while (links[node] >= 0)
    node = links[node];
  atomicAdd(&ends[node], 1);
}

bool links_that_the_launch_makes() {
  int *ends = to_device(std::vector<int>(n));
  link_and_walk<<<blocks, block>>>(to_device(std::vector<int>(2 * n, 1 << 30)) + n, ends);
  std::vector<int> expected(n);
  for (int i = 0; i < n; i += block)
    expected[i] = block;
  return holds(ends, expected);
}

struct Matrix {
  const int *start, *columns;
};

__global__ void product(const Matrix *matrix, const int *x, int *y) {
  assert(FLAT < n);
  for (int k = matrix->start[FLAT]; k < matrix->start[FLAT + 1]; k++)
    y[FLAT] += x[matrix->columns[k]];
}

bool a_bound_that_is_loaded_each_time() {
  int *y = to_device(std::vector<int>(n));
  product<<<blocks, block>>>(
      to_device<Matrix>({{to_device(counting(n + 1)), to_device(counting(n))}}),
      to_device(counting(n)), y);
  return holds(y, counting(n));
}

__global__ void two_tables(const int *keys, unsigned *counts, int *largest) {
  atomicInc(&counts[keys[FLAT]], ~0U);
  atomicMax(&largest[keys[FLAT]], 9);
}

bool small_tables_in_one_allocation() {
  int *tables = to_device(std::vector<int>(4));
  two_tables<<<blocks, block>>>(to_device(std::vector<int>(n, 1)),
                                reinterpret_cast<unsigned *>(tables), tables + 2);
  return holds(tables, {0, n, 0, 9});
}

__constant__ int pair[2];

__global__ void spread_constant(int *out, int which) {
  out[FLAT] = pair[which];
}

bool a_variable_that_another_stream_writes() {
  cudaStream_t writer = nullptr, reader = nullptr;
  cudaStreamCreateWithFlags(&writer, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&reader, cudaStreamNonBlocking);
  int *out = to_device(std::vector<int>(n));
  bool is_right = true;
  for (int round = 1; round <= 8; round++) {
    cudaMemcpyToSymbolAsync(pair, &round, sizeof round, 0, cudaMemcpyHostToDevice, writer);
    spread_constant<<<blocks, block, 0, reader>>>(out, 1);
    cudaDeviceSynchronize();
    spread_constant<<<blocks, block, 0, reader>>>(out, 0);
    cudaDeviceSynchronize();
    is_right &= holds(out, std::vector<int>(n, round));
  }
  return is_right;
}

__device__ struct {
  int least = n, most = -1, step = 3;
} ends;
__device__ int large[1 << 16];

__global__ void find_ends() {
  atomicMin(&ends.least, FLAT + 5);
  atomicMax(&ends.most, FLAT * ends.step);
  large[16 * FLAT] += FLAT;
}

bool members_with_different_operators() {
  int found[3] = {}, last = 0;
  for (int round = 0; round < 2; round++)
    find_ends<<<blocks, block>>>();
  cudaMemcpyFromSymbol(found, ends, sizeof found);
  cudaMemcpyFromSymbol(&last, large, sizeof last, sizeof last * 16 * (n - 1));
  return found[0] == 5 && found[1] == 3 * (n - 1) && found[2] == 3 && last == 2 * (n - 1);
}

// It is enough that this compiles.
__global__ void endless(const int *where, int *out) {
  for (;;)
    out[where[FLAT]] = 1;
}

int main() {
  int index = 0;
  for (auto part : {a_loop_that_its_stores_end, links_that_the_launch_makes,
                    a_bound_that_is_loaded_each_time, small_tables_in_one_allocation,
                    a_variable_that_another_stream_writes, members_with_different_operators}) {
    if (!part()) {
      printf("FAIL: part %d\n", index);
      return 1;
    }
    index++;
  }
  puts("PASS");
}
