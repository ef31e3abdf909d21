// The devices that are given work now, and how fast they are.
#pragma once

#include "runtime/settings.h"

#define GS_EACH_MEMBER(member) for (int member = 0; (member) < gs_crew.count; (member)++)

typedef struct gs_crew_state {
  int count;
  int at[GS_MAX_DEVICES]; ///< The device of each part: the members in order, and then the rest.
  uint64_t members;       ///< A bit a device.
  double speeds[GS_MAX_DEVICES];
  double power[GS_MAX_DEVICES + 1]; ///< The sum of the speeds of so many members.
  bool is_even;
  uint64_t version; ///< Changes with the members, and with anyone's share of the work.
} gs_crew_state;

extern gs_crew_state gs_crew;

static inline bool gs_is_in_crew(int device) {
  return gs_crew.members >> device & 1;
}

/// Call after any change to the devices. If none is left, the primary does the work.
void gs_crew_muster(void);

/// The members that new data is spread over.
int gs_crew_open_count(void);
