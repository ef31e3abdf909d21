// When the whole launches that are queued should end, on which devices, and what waits for what.
// It bears only on speed: hazards keep the order. thesis-notes/scheduling.md gives the reasoning.
#pragma once

#include "runtime/memory/coherence.h"

/// What one device adds by waiting for another.
#define GS_HANDING_SECONDS 8e-6

/// What a launch must wait for.
typedef struct gs_readiness {
  double time;
  int device;        ///< Where the last of that runs; -1 if there is nothing.
  double ideal_time; ///< With no lack of devices, and no cost of moving.
} gs_readiness;

/// Call where all work so far ends before any more begins.
void gs_timetable_clear(void);
bool gs_timetable_is_empty(void);

gs_readiness gs_timetable_readiness(const gs_footprint *footprint);
/// When all that is booked ends.
double gs_timetable_end(void);
/// When a launch would end on `device`, if it takes `seconds` at speed 1 and its data is there.
double gs_timetable_end_on(int device, gs_readiness ready, double seconds);

/// Returns the seconds by which this has put the work further behind an ideal timetable.
double gs_timetable_book(const gs_footprint *footprint, int device, gs_readiness ready,
                         double seconds);
/// A memset or a copy, which passes on what `from` waits for. Either may be outside the window.
void gs_timetable_book_move(CUdeviceptr to, CUdeviceptr from, size_t size);
