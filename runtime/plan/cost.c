#include "runtime/plan/cost.h"

#include "runtime/device/devices.h"
#include "support/array.h"

// What the host spends on one part with two halo copies and their events.
static const double seconds_per_part = 17e-6;
static const double seconds_per_call = 5e-6;

double gs_cost_gain(double instructions, int parts) {
  double whole = instructions / gs_devices.instructions_per_second;
  return whole - GS_MAX(whole / parts + seconds_per_part, parts * seconds_per_part);
}

double gs_cost_of_moving(uint64_t bytes, int parts) {
  return (double)bytes / gs_devices.link_bytes_per_second +
         GS_MAX(parts - gs_devices.open_count, 0) * gs_devices.seconds_to_open;
}

double gs_cost_of_waiting(int parts) {
  return parts * seconds_per_part;
}

double gs_cost_of_merging(ptrdiff_t merges, int parts) {
  return (double)merges * parts * seconds_per_call;
}

double gs_cost_of_a_copy_in_bytes(void) {
  return seconds_per_call * gs_devices.link_bytes_per_second;
}
