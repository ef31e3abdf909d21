#include "runtime/api/schedule/pace.h"

#include <math.h>

enum { LAUNCHES_BEHIND = 3, SAMPLES_THIN_BY = 8 };
// A time is scaled by the estimates, up to this factor. Beyond it, it is taken again.
static const double most_growth = 4;

/// What a timer adds, when it starts on an idle device.
static double seconds_to_start(void) {
  return gs_devices.are_emulated ? 0 : 6e-6;
}

void gs_pace_review(gs_pace *pace, bool urgent) {
  if (!gs_pace_is_being_timed(pace))
    return;
  if (urgent && pace->launches >= pace->sampled_at + LAUNCHES_BEHIND &&
      gs_sample_has_begun(&pace->sample))
    gs_sample_wait(&pace->sample);
  double seconds[GS_MAX_DEVICES], sum = 0;
  if (!gs_sample_has_ended(&pace->sample) || !gs_sample_take(&pace->sample, seconds))
    return;
  GS_EACH_DEVICE (device)
    sum += seconds[device] * gs_devices.at[device].speed;
  pace->seconds = fmax(sum - seconds_to_start(), 1e-6);
  pace->instructions = pace->sampled_instructions;
  pace->is_wanted = false;
  gs_pace_expect(pace, pace->instructions);
}

static double growth_to(const gs_pace *pace, double instructions) {
  return (instructions + 1) / (pace->instructions + 1);
}

void gs_pace_expect(gs_pace *pace, double instructions) {
  pace->expected = pace->seconds * fmin(growth_to(pace, instructions), most_growth);
}

gs_sample *gs_pace_enter(gs_pace *pace, double instructions) {
  // The first launch is timed, and may be cold. So a long one is checked at once.
  bool is_due = ++pace->launches >= SAMPLES_THIN_BY * pace->sampled_at ||
                (pace->sampled_at == 1 && pace->expected >= GS_SHORTEST_PLACED_SECONDS) ||
                growth_to(pace, instructions) > most_growth;
  if (!is_due || gs_is_taping() || gs_pace_is_being_timed(pace))
    return NULL;
  pace->sampled_at = pace->launches;
  pace->sampled_instructions = instructions;
  return &pace->sample;
}
