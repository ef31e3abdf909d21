#include "runtime/device/crew.h"

#include "runtime/device/devices.h"

#include <math.h>

// Equal shares keep all data in line with the stripes, which is worth this much imbalance.
static const double tolerance = 0.02;

gs_crew_state gs_crew;

static uint64_t willing_devices(void) {
  uint64_t devices = 0;
  for (int device = 0; device < gs_devices.count; device++)
    if (!gs_devices.at[device].is_excused && !gs_devices.at[device].is_unfit)
      devices |= (uint64_t)1 << device;
  return devices ? devices : 1;
}

void gs_crew_muster(void) {
  gs_crew.members = willing_devices();
  gs_crew.count = __builtin_popcountll(gs_crew.members);
  for (int device = 0, member = 0, other = gs_crew.count; device < GS_MAX_DEVICES; device++)
    gs_crew.at[gs_is_in_crew(device) ? member++ : other++] = device;
  gs_crew.is_even = true;
  GS_EACH_MEMBER (member) {
    double speed = gs_crew.speeds[member] = gs_devices.at[gs_crew.at[member]].speed;
    gs_crew.power[member + 1] = gs_crew.power[member] + speed;
    gs_crew.is_even &= fabs(speed - gs_crew.speeds[0]) <= tolerance * speed;
  }
  gs_crew.version++;
}

int gs_crew_open_count(void) {
  return gs_devices.open_count == gs_devices.count ? gs_crew.count : 1;
}
