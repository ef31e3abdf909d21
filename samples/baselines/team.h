// The devices of a hand-written multi-GPU program: a context, a stream and two events each.
#pragma once

#include "../common/sample.h"

enum { MOST_MEMBERS = 64 };

typedef struct member {
  CUcontext context;
  CUstream stream;
  CUevent done[2]; ///< Of even and odd steps.
  CUfunction kernel;
} member;

typedef struct team {
  int count;
  member members[MOST_MEMBERS];
} team;

/// Opens `all`, a list such as `0,2,3`, or `slices:8x16`, and loads the kernel on each.
void team_open(team *devices, const char *which, const char *file, const char *kernel);

/// Makes the member's context current.
const member *team_use(const team *devices, int index);

/// `state` starts with a team.
void team_wait(void *state);

void team_upload(const member *to, CUdeviceptr address, const float *values, size_t count);
void team_download(const member *from, float *values, CUdeviceptr address, size_t count);
