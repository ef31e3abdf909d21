// The triad as it is usually written for several GPUs: a contiguous share a device, each started as
// soon as its input is on the way.
// usage: triad_by_hand DEVICES ELEMENTS
#include "../triad/triad.h"
#include "team.h"

#include <stdlib.h>

typedef struct arrays {
  share elements;
  CUdeviceptr a, b, c;
} arrays;

int main(int argc, char **argv) {
  static team devices;
  static arrays parts[MOST_MEMBERS];
  int n = number_argument(argc, argv, 2, 1000000);
  float *a = new_floats(n), *b = random_floats(n, B_SEED), *c = random_floats(n, C_SEED);
  float factor = TRIAD_FACTOR;
  team_open(&devices, argc > 1 ? argv[1] : "all", "triad.ptx", "triad");
  for (int i = 0; i < devices.count; i++) {
    arrays *own = &parts[i];
    own->elements = team_share(&devices, i, n);
    own->a = team_allocate(&devices, i, own->elements.count);
    own->b = team_allocate(&devices, i, own->elements.count);
    own->c = team_allocate(&devices, i, own->elements.count);
  }

  double start = microseconds();
  for (int i = 0; i < devices.count; i++) {
    const member *self = team_use(&devices, i);
    arrays *own = &parts[i];
    int count = (int)own->elements.count;
    team_upload(self, own->b, b + own->elements.first, count);
    team_upload(self, own->c, c + own->elements.first, count);
    CHECK(cuLaunchKernel(self->kernel, blocks_for(count, TRIAD_BLOCK), 1, 1, TRIAD_BLOCK, 1, 1, 0,
                         self->stream, (void *[]){&own->a, &own->b, &own->c, &factor, &count},
                         NULL));
  }
  for (int i = 0; i < devices.count; i++)
    team_download(team_use(&devices, i), a + parts[i].elements.first, parts[i].a,
                  parts[i].elements.count);
  print_time("one shot", microseconds() - start);

  print_checksum(a, n);
  free(a);
  free(b);
  free(c);
}
