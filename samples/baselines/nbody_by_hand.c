// N-body as it is usually written for several GPUs: each device moves a share of the bodies, and
// pushes their new positions to all the others.
// usage: nbody_by_hand DEVICES BODIES STEPS
#include "../nbody/nbody.h"
#include "team.h"

#include <stdlib.h>

enum { BODY_BYTES = 4 * sizeof(float) };

typedef struct cluster {
  int first, end;
  CUdeviceptr positions[2], velocities;
} cluster;

typedef struct system {
  team devices;
  int count;
  cluster clusters[MOST_MEMBERS];
} system_state;

static void advance(void *state, int step) {
  system_state *s = state;
  int in = step % 2, out = 1 - in;
  for (int i = 0; i < s->devices.count; i++) {
    const member *self = team_use(&s->devices, i);
    cluster *own = &s->clusters[i];
    for (int peer = 0; peer < s->devices.count; peer++)
      if (peer != i)
        CHECK(cuStreamWaitEvent(self->stream, s->devices.members[peer].done[out], 0));
    void *arguments[] = {&own->positions[in], &own->positions[out], &own->velocities,
                         &s->count,           &own->first,          &own->end};
    CHECK(cuLaunchKernel(self->kernel, blocks_for(own->end - own->first, BODIES_PER_BLOCK), 1, 1,
                         BODIES_PER_BLOCK, 1, 1, 0, self->stream, arguments, NULL));
    size_t offset = (size_t)own->first * BODY_BYTES,
           size = (size_t)(own->end - own->first) * BODY_BYTES;
    for (int peer = 0; peer < s->devices.count; peer++)
      if (peer != i)
        CHECK(cuMemcpyDtoDAsync(s->clusters[peer].positions[out] + offset,
                                own->positions[out] + offset, size, self->stream));
    team_mark(&s->devices, i, in);
  }
}

int main(int argc, char **argv) {
  static system_state s;
  s.count = number_argument(argc, argv, 2, 3000);
  int steps = number_argument(argc, argv, 3, 4);
  size_t floats = (size_t)4 * s.count;
  float *positions = random_floats(floats, POSITION_SEED),
        *velocities = random_floats(floats, VELOCITY_SEED);

  team_open(&s.devices, argc > 1 ? argv[1] : "all", "nbody_by_hand.ptx", "advance_range");
  for (int i = 0; i < s.devices.count; i++) {
    const member *self = team_use(&s.devices, i);
    cluster *own = &s.clusters[i];
    share bodies = team_share(&s.devices, i, s.count);
    own->first = (int)bodies.first;
    own->end = (int)(bodies.first + bodies.count);
    own->positions[0] = team_copy(self, positions, floats);
    CHECK(cuMemAlloc(&own->positions[1], floats * sizeof(float)));
    own->velocities = team_copy(self, velocities, floats);
  }
  run_steps(steps, advance, team_wait, &s);

  team_download(team_use(&s.devices, 0), positions, s.clusters[0].positions[steps % 2], floats);
  print_checksum(positions, floats);
  free(positions);
  free(velocities);
}
