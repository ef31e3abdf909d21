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

static void start_counting(tally *t, int index) {
  member *self = team_start_sums(&t->devices, index, BINS * sizeof(unsigned));
  CHECK(cuLaunchKernel(self->kernel, HISTOGRAM_BLOCKS / t->devices.count, 1, 1, HISTOGRAM_BLOCK, 1,
                       1, 0, self->stream,
                       (void *[]){&t->values[index], &t->counts[index], &self->sums}, NULL));
  team_fetch_sums(self, BINS * sizeof(unsigned));
}

static void add_up(tally *t) {
  team_wait(t);
  for (int bin = 0; bin < BINS; bin++) {
    unsigned total = 0;
    for (int i = 0; i < t->devices.count; i++)
      total += ((const unsigned *)t->devices.members[i].fetched_sums)[bin];
    t->bins[bin] = (float)total;
  }
}

static void count(void *state, int step) {
  tally *t = state;
  (void)step;
  for (int i = 0; i < t->devices.count; i++)
    start_counting(t, i);
  add_up(t);
}

int main(int argc, char **argv) {
  static tally t;
  long n = number_argument(argc, argv, 2, 1000000);
  float *values = random_floats(n, HISTOGRAM_SEED);
  team_open(&t.devices, argc > 1 ? argv[1] : "all", "histogram.ptx", "count_values");
  for (int i = 0; i < t.devices.count; i++) {
    t.counts[i] = (int)team_share(&t.devices, i, n).count;
    t.values[i] = team_allocate(&t.devices, i, t.counts[i]);
  }

  double start = microseconds();
  for (int i = 0; i < t.devices.count; i++) {
    team_upload(team_use(&t.devices, i), t.values[i], values + team_share(&t.devices, i, n).first,
                t.counts[i]);
    start_counting(&t, i);
  }
  add_up(&t);
  print_time("one shot", microseconds() - start);

  run_steps(number_argument(argc, argv, 3, 2), count, team_wait, &t);
  print_checksum(t.bins, BINS);
  free(values);
}
