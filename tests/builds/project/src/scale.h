#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/// Multiplies each of `count` cells by FACTOR, and reverses them into `out`.
void scale(const int *in, int *out, int count);

#ifdef __cplusplus
}
#endif
