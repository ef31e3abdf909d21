// How long a kernel takes when it runs whole, from a few launches that are timed.
#pragma once

#include "runtime/submit/samples.h"

/// Shorter launches take about as long to hand to another device as to run.
#define GS_SHORTEST_PLACED_SECONDS 20e-6

/// It starts as zeros. Times are for a device of speed 1.
typedef struct gs_pace {
  double seconds, instructions; ///< Of the launch that was timed last.
  double expected;              ///< For the latest launch; 0 if that was split.
  bool is_wanted;               ///< Though it is split, whose parts then add up to its time.
  gs_sample sample;
  double sampled_instructions;
  uint64_t launches, sampled_at;
} gs_pace;

static inline bool gs_pace_is_being_timed(const gs_pace *pace) {
  return !gs_sample_is_empty(&pace->sample);
}

/// Takes the sample if it has ended. If it is `urgent`, waits for one that is running with several
/// launches behind it.
void gs_pace_review(gs_pace *pace, bool urgent);

/// Sets pace->expected, which is 0 until a launch has been timed.
void gs_pace_expect(gs_pace *pace, double instructions);

/// Counts a launch. Returns the sample that is to time it; or NULL.
gs_sample *gs_pace_enter(gs_pace *pace, double instructions);
