// usage: nbody [BODIES [STEPS]]
#include "nbody.h"
#include "../common/sample.h"

#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_CHECKED_PAIRS = 20000000 };

typedef struct arguments {
  CUdeviceptr in, out, velocities;
  int count;
} arguments;

typedef struct system {
  CUfunction kernel;
  arguments next;
} system_state;

// The arguments go as one buffer here; the other samples pass a list of pointers.
static void advance(void *state, int step) {
  (void)step;
  system_state *s = state;
  size_t size = offsetof(arguments, count) + sizeof s->next.count;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &s->next, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  CHECK(cuLaunchKernel(s->kernel, blocks_for(s->next.count, BODIES_PER_BLOCK), 1, 1,
                       BODIES_PER_BLOCK, 1, 1, 0, NULL, NULL, extra));
  s->next = (arguments){s->next.out, s->next.in, s->next.velocities, s->next.count};
}

static void verify_body(size_t self, size_t count, const float *before, const float *old_velocities,
                        const float *after, const float *velocities) {
  double pull[3] = {0};
  for (size_t other = 0; other < count; other++) {
    double d[3], square = SOFTENING;
    for (int axis = 0; axis < 3; axis++) {
      d[axis] = (double)before[4 * other + axis] - before[4 * self + axis];
      square += d[axis] * d[axis];
    }
    for (int axis = 0; axis < 3; axis++)
      pull[axis] += d[axis] * before[4 * other + 3] / (square * sqrt(square));
  }
  for (size_t axis = 0, i = 4 * self; axis < 3; axis++, i++) {
    expect_close((velocities[i] - old_velocities[i]) / TIME_STEP, pull[axis] / (double)count, i);
    expect_close(after[i], before[i] + (double)velocities[i] * TIME_STEP, i);
  }
}

/// Takes one more step and repeats it on the CPU, for every body or an even sample of many.
static void verify_next_step(system_state *s, const float *before) {
  size_t count = s->next.count;
  float *old_velocities = download(s->next.velocities, 4 * count);
  advance(s, 0);
  float *after = download(s->next.in, 4 * count),
        *velocities = download(s->next.velocities, 4 * count);
  for (size_t self = 0; self < count; self += checking_stride(count * count, MOST_CHECKED_PAIRS))
    verify_body(self, count, before, old_velocities, after, velocities);
  free(old_velocities);
  free(after);
  free(velocities);
}

int main(int argc, char **argv) {
  system_state s = {.next.count = number_argument(argc, argv, 1, 3000)};
  size_t floats = (size_t)4 * s.next.count;
  float *positions = random_floats(floats, POSITION_SEED),
        *velocities = random_floats(floats, VELOCITY_SEED);

  open_gpu();
  s.kernel = load_kernel("nbody.ptx", "advance");
  s.next.in = upload(positions, floats);
  s.next.velocities = upload(velocities, floats);
  CHECK(cuMemAlloc(&s.next.out, floats * sizeof(float)));
  run_steps(number_argument(argc, argv, 2, 4), advance, wait_for_gpu, &s);

  float *result = download(s.next.in, floats);
  verify_next_step(&s, result);
  print_checksum(result, floats);
  puts("PASS");
  free(positions);
  free(velocities);
  free(result);
}
