// A histogram as it is usually written for several GPUs: a contiguous share of the values and a set
// of bins a device, which the host adds up.
// usage: histogram_by_hand DEVICES VALUES STEPS
#include "../histogram/histogram.h"
#include "team.h"

#include <stdlib.h>

typedef struct tally {
  team devices;
  CUdeviceptr values[MOST_MEMBERS];
  int counts[MOST_MEMBERS];
  float bins[BINS];
} tally;

static void count(void *state, int step) {
  tally *t = state;
  unsigned totals[BINS] = {0};
  (void)step;
  for (int i = 0; i < t->devices.count; i++) {
    member *self = team_start_sums(&t->devices, i, sizeof totals);
    CHECK(cuLaunchKernel(self->kernel, HISTOGRAM_BLOCKS / t->devices.count, 1, 1, HISTOGRAM_BLOCK,
                         1, 1, 0, self->stream,
                         (void *[]){&t->values[i], &t->counts[i], &self->sums}, NULL));
    team_fetch_sums(self, sizeof totals);
  }
  team_wait(t);
  for (int bin = 0; bin < BINS; bin++) {
    for (int i = 0; i < t->devices.count; i++)
      totals[bin] += ((const unsigned *)t->devices.members[i].fetched_sums)[bin];
    t->bins[bin] = (float)totals[bin];
  }
}

int main(int argc, char **argv) {
  static tally t;
  long n = number_argument(argc, argv, 2, 1000000);
  float *values = random_floats(n, HISTOGRAM_SEED);
  team_open(&t.devices, argc > 1 ? argv[1] : "all", "histogram.ptx", "count_values");
  for (int i = 0; i < t.devices.count; i++) {
    long first = n * i / t.devices.count;
    t.counts[i] = (int)(n * (i + 1) / t.devices.count - first);
    t.values[i] = team_copy(team_use(&t.devices, i), values + first, t.counts[i]);
  }
  run_steps(number_argument(argc, argv, 3, 2), count, team_wait, &t);
  print_checksum(t.bins, BINS);
  free(values);
}
