// What the triad and its hand-written multi-GPU version agree on.
#pragma once

enum { TRIAD_BLOCK = 256, TRIAD_FACTOR = 3, B_SEED = 8, C_SEED = 9 };
