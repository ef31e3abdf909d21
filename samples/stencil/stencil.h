// What the stencil and its hand-written multi-GPU version agree on.
#pragma once

enum { BLOCK_WIDTH = 32, BLOCK_HEIGHT = 8, STENCIL_SEED = 3 };
