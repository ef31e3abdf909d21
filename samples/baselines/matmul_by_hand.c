// The tiled matrix product as it is usually written for several GPUs: a band of rows of a and c a
// device. b is uploaded once, and passed on between the devices.
// usage: matmul_by_hand DEVICES ORDER
#include "../matmul/matmul.h"
#include "team.h"

#include <stdlib.h>

int main(int argc, char **argv) {
  static team devices;
  static product bands[MOST_MEMBERS];
  int order = number_argument(argc, argv, 2, 300);
  size_t count = (size_t)order * order;
  float *a = random_floats(count, A_SEED), *b = random_floats(count, B_SEED),
        *c = new_floats(count);
  team_open(&devices, argc > 1 ? argv[1] : "all", "matmul.ptx", "tiled");
  for (int i = 0; i < devices.count; i++) {
    team_use(&devices, i);
    bands[i] = (product){.rows = (int)team_share(&devices, i, order).count, order, order};
    allocate_product(&bands[i]);
  }

  double start = microseconds();
  team_upload(team_use(&devices, 0), bands[0].b, b, count);
  team_mark(&devices, 0, 0);
  for (int i = 0; i < devices.count; i++) {
    const member *self = team_use(&devices, i);
    share rows = team_share(&devices, i, order);
    team_upload(self, bands[i].a, a + rows.first * order, rows.count * order);
    if (i > 0) {
      CHECK(cuStreamWaitEvent(self->stream, devices.members[0].done[0], 0));
      CHECK(cuMemcpyDtoDAsync(bands[i].b, bands[0].b, count * sizeof *b, self->stream));
    }
    launch_product(&bands[i], self->kernel, self->stream);
  }
  for (int i = 0; i < devices.count; i++) {
    share rows = team_share(&devices, i, order);
    team_download(team_use(&devices, i), c + rows.first * order, bands[i].c, rows.count * order);
  }
  print_time("one shot", microseconds() - start);

  print_checksum(c, count);
  free(a);
  free(b);
  free(c);
}
