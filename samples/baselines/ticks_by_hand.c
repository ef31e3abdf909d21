// The tiny launches, made straight to the driver on the first of the devices.
// usage: ticks_by_hand DEVICES constant|changing|waiting COUNTERS STEPS
#include "../ticks/ticks.h"
#include "team.h"

int main(int argc, char **argv) {
  static team devices;
  team_open(&devices, argc > 1 ? argv[1] : "0", "ticks.ptx", "tick");
  const member *first = team_use(&devices, 0);
  return run_ticks(first->kernel, first->stream, argc - 1, argv + 1);
}
