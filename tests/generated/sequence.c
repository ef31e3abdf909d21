// Launches the kernels of a PTX file among random copies and memsets, and prints a hash of all
// memory after each. Any two runs with one seed must print the same, split or not.
// usage: sequence FILE.ptx SEED [DEVICES]
// With DEVICES, it keeps changing which of that many are used.
#include "runtime/include/gridsplit.h"
#include "samples/common/sample.h"
#include "support/array.h"

#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

// kernels.h says what the kernels expect of these.
enum { REGION = 1 << 15, WORDS = 2 * REGION, BUFFERS = 3, TABLE = 1024, ROWS = 4, ROW = 4096 };
enum { LAUNCHES_OF_A_KERNEL = 4, BATCHES_OF_A_KERNEL = 6, LAUNCHES_OF_A_BATCH = 3 };

typedef struct launch {
  unsigned grid[3], block[3];
  CUdeviceptr in, out;
  int n, m, p;
  unsigned big;
} launch;

static CUmodule module;
static CUdeviceptr buffers[BUFFERS], rows[ROWS], table, totals, reals, row_table;
static unsigned words[WORDS];
static int device_count;

static int below(int limit) {
  return (int)(lrand48() % limit);
}

static CUdeviceptr allocate(size_t count) {
  CUdeviceptr address = 0;
  CHECK(cuMemAlloc(&address, count * sizeof *words));
  CHECK(cuMemsetD32(address, 0, count));
  return address;
}

static void upload_noise(CUdeviceptr address, int count) {
  for (int i = 0; i < count; i++)
    words[i] = mrand48();
  CHECK(cuMemcpyHtoD(address, words, count * sizeof *words));
}

/// A permutation that moves each index only so far, so that an old answer of an inspector is wrong.
static void upload_table(void) {
  int entries[2 * TABLE] = {0}, turn = below(TABLE), reach = 1 + below(below(2) ? 8 : TABLE);
  for (int i = 0; i < TABLE; i++) {
    int other = i - below(GS_MIN(i + 1, reach));
    entries[i] = entries[other];
    entries[other] = (i + turn) % TABLE;
    entries[TABLE + i] = i ? entries[TABLE + i - 1] + below(4) : 0;
  }
  CHECK(cuMemcpyHtoD(table, entries, sizeof entries));
}

static CUdeviceptr variable(const char *name) {
  CUdeviceptr address = 0;
  CHECK(cuModuleGetGlobal(&address, NULL, module, name));
  return address;
}

static void print_hash(CUdeviceptr address, size_t count) {
  CHECK(cuMemcpyDtoH(words, address, count * sizeof *words));
  printf(" %08x", XXH32(words, count * sizeof *words, 0));
}

/// A range round the middle of a region, where the kernels work.
static CUdeviceptr some_range(int buffer, int count) {
  return buffers[buffer] + sizeof *words * (below(2) * REGION + REGION / 2 - below(count + 200));
}

static void make_a_host_call(void) {
  int count = 1 + below(below(2) ? 100 : 4000), buffer = below(BUFFERS), shift = below(6);
  CUdeviceptr range = some_range(buffer, count), other = some_range((buffer + 1) % BUFFERS, count);
  switch (below(8)) {
  case 0:
    upload_noise(range, count);
    break;
  case 1:
    CHECK(cuMemsetD32(range, count, count));
    break;
  case 2:
    CHECK(cuMemsetD8(range + 1, count, count));
    break;
  case 3:
    CHECK(cuMemcpyDtoD(range, other + shift, count * sizeof *words));
    break;
  case 4:
    print_hash(range, count);
    break;
  case 5:
    CHECK(cuMemcpyHtoD(variable("shift"), &shift, sizeof shift));
    break;
  default:
    upload_table();
  }
}

static launch some_launch(int dimensions) {
  static const unsigned most_blocks[3][3] = {{8, 0, 0}, {6, 5, 0}, {6, 5, 3}};
  static const unsigned most_threads[3][3] = {{7, 1, 1}, {4, 3, 1}, {4, 3, 2}};
  static const unsigned bigs[] = {0, 5, 1000, 77, 0x7FFFFFF0, 0xFFFFFFF0};
  launch how = {0};
  how.n = 3 + below(118);
  how.m = 1 + below(11);
  how.p = below(9) - 4;
  how.big = bigs[below(GS_COUNT(bigs))];
  for (int axis = 0; axis < 3; axis++) {
    int most = (int)most_blocks[dimensions - 1][axis];
    how.grid[axis] = 1 + (axis == 0) + (most ? below(most) : 0);
    how.block[axis] = 1 + below((int)most_threads[dimensions - 1][axis]);
  }
  int in = below(2 * BUFFERS), out = (in + 1 + below(2 * BUFFERS - 1)) % (2 * BUFFERS);
  how.in = buffers[in / 2] + sizeof *words * (in % 2 * REGION + REGION / 2);
  how.out = buffers[out / 2] + sizeof *words * (out % 2 * REGION + REGION / 2);
  return how;
}

/// It has random numbers of its own, so that the rest of the run stays the same.
static void change_devices_now_and_then(void) {
  static unsigned seed;
  int devices[device_count + 1], count = 0;
  if (device_count == 0 || rand_r(&seed) % 8)
    return;
  for (int device = 0; device < device_count; device++)
    if (rand_r(&seed) % 3)
      devices[count++] = device;
  CHECK(gridsplit_use_devices(devices, count));
}

static void start(CUfunction kernel, launch how) {
  change_devices_now_and_then();
  void *arguments[] = {&how.in, &how.out, &table, &totals, &reals,  &row_table,
                       &how.in, &how.n,   &how.m, &how.p,  &how.big};
  CHECK(cuLaunchKernel(kernel, how.grid[0], how.grid[1], how.grid[2], how.block[0], how.block[1],
                       how.block[2], 0, NULL, arguments, NULL));
}

/// One batch comes often enough to be replayed. Each launch reads what the one before it wrote.
static void run_a_loop(CUfunction kernel, launch how) {
  launch back = how;
  back.in = how.out;
  back.out = how.in;
  for (int batch = 0; batch < BATCHES_OF_A_KERNEL; batch++) {
    for (int i = 0; i < LAUNCHES_OF_A_BATCH; i++)
      start(kernel, i % 2 ? back : how);
    CHECK(cuCtxSynchronize());
    if (below(BATCHES_OF_A_KERNEL) == 0)
      make_a_host_call();
  }
}

static void exercise(CUfunction kernel, int dimensions) {
  launch how = some_launch(dimensions);
  for (int round = 0; round < LAUNCHES_OF_A_KERNEL; round++) {
    start(kernel, how);
    while (below(2))
      make_a_host_call();
    if (below(3))
      how = some_launch(dimensions);
  }
  run_a_loop(kernel, how);
}

static void print_hashes(bool of_everything) {
  for (int i = 0; i < BUFFERS; i++)
    if (of_everything || below(2))
      print_hash(buffers[i], WORDS);
  for (int i = 0; i < ROWS; i++)
    print_hash(rows[i], ROW);
  print_hash(totals, TABLE);
  print_hash(reals, TABLE);
  print_hash(variable("flag"), 1);
  print_hash(variable("total"), 1);
  // Small whole numbers add up exactly in any order.
  CHECK(cuMemsetD32(reals, 0, TABLE));
  putchar('\n');
}

static void allocate_all(void) {
  for (int i = 0; i < BUFFERS; i++)
    upload_noise(buffers[i] = allocate(WORDS), WORDS);
  for (int i = 0; i < ROWS; i++)
    rows[i] = allocate(ROW);
  row_table = allocate((size_t)2 * ROWS);
  CHECK(cuMemcpyHtoD(row_table, rows, sizeof rows));
  totals = allocate(TABLE);
  reals = allocate(TABLE);
  table = allocate((size_t)2 * TABLE);
  upload_table();
}

int main(int argc, char **argv) {
  if (argc < 3)
    return 2;
  device_count = number_argument(argc, argv, 3, 0);
  setlinebuf(stdout);
  srand48(strtol(argv[2], NULL, 10));
  open_gpu();
  CHECK(cuModuleLoad(&module, argv[1]));
  allocate_all();
  for (int index = 0, dimensions = 1; dimensions <= 3; dimensions++) {
    char name[32];
    CUfunction kernel = NULL;
    snprintf(name, sizeof name, "k%d_%dd", index, dimensions);
    if (cuModuleGetFunction(&kernel, module, name) != CUDA_SUCCESS)
      continue;
    printf("%s:", name);
    upload_noise(totals, TABLE);
    exercise(kernel, dimensions);
    print_hashes(false);
    index++;
    dimensions = 0;
  }
  print_hashes(true);
}
