// What the n-body kernel, its host and its hand-written multi-GPU version agree on.
// A body is four floats: x, y, z and mass.
#pragma once

#define BODIES_PER_BLOCK 256
#define SOFTENING 0.01F
#define TIME_STEP 0.01F
#define POSITION_SEED 4
#define VELOCITY_SEED 5
