// Whether a split pays, by a static estimate. thesis-notes/cost-model.md gives the reasoning.
#pragma once

#include "runtime/plan/request.h"

/// What the host spends on one part with two halo copies: on its plan, and on its calls.
#define GS_USUAL_SECONDS_A_PART 3e-6
#define GS_SECONDS_TO_QUEUE_A_PART 14e-6

/// The instructions that take as long as these blocks do.
double gs_cost_of_blocks(gs_evaluator *evaluator, const gs_blocks *blocks);

/// The seconds that running on `parts` devices saves, with the data in place. May be negative.
double gs_cost_gain(const gs_launch *launch, double instructions, int parts);

/// The seconds that it takes to move `bytes`, and to open the devices that `parts` still need.
double gs_cost_of_moving(uint64_t bytes, int parts);

/// The seconds that the host loses by waiting for every device.
double gs_cost_of_waiting(int parts);

/// The seconds that the host spends on merging this many copies.
double gs_cost_of_merging(const gs_launch *launch, int copies);

/// All devices, or a half or a quarter of them and so on: whichever gains most.
int gs_cost_best_count(const gs_launch *launch, double instructions);

/// The bytes that a link could carry in the time that it takes to queue a copy.
double gs_cost_of_a_copy_in_bytes(void);
