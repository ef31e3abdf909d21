// Tiny launches: all alike, each with a new argument, or each waited for.
// usage: ticks [constant|changing|waiting [COUNTERS [STEPS]]]
#include "ticks.h"

int main(int argc, char **argv) {
  open_gpu();
  return run_ticks(load_kernel("ticks.ptx", "tick"), NULL, argc, argv);
}
