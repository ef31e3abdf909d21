// The devices of a hand-written multi-GPU program: a context, a stream and two events each.
#pragma once

#include "../common/sample.h"

enum { MOST_MEMBERS = 64, MOST_SUM_BYTES = 1024 };

typedef struct member {
  CUcontext context;
  CUstream stream;
  CUevent done[2]; ///< Of even and odd steps.
  CUfunction kernel;
  CUdeviceptr sums;
  void *fetched_sums; ///< Pinned.
} member;

typedef struct team {
  int count;
  member members[MOST_MEMBERS];
} team;

/// Opens `all`, a list such as `0,2,3`, or `slices:8x16`, and loads the kernel on each.
void team_open(team *devices, const char *which, const char *file, const char *kernel);

/// Makes the member's context current.
member *team_use(team *devices, int index);

typedef struct share {
  size_t first, count;
} share;

/// The member's part of `total` things that are shared out evenly and in order.
share team_share(const team *devices, int index, size_t total);

/// Records the member's event, unless there is no one to wait for it.
void team_mark(const team *devices, int index, int parity);
void team_wait_for_neighbours(const team *devices, int index, int parity);

/// Like team_use, and queues the zeroing of the member's sums.
member *team_start_sums(team *devices, int index, size_t bytes);
void team_fetch_sums(const member *from, size_t bytes);
/// Waits for all members, and adds up the one double that each has fetched.
double team_total(team *devices);

/// `state` starts with a team.
void team_wait(void *state);

/// Captures `steps` steps from `first` on, across all the streams, to launch on the first member's.
/// Their state starts with the team. Afterwards an event must be recorded before it is waited for.
CUgraphExec team_capture(team *devices, int first, int steps, step_function *step);

/// Counts are of four-byte values.
CUdeviceptr team_allocate(team *devices, int index, size_t count);
/// Does not wait for the values to arrive.
void team_upload(const member *to, CUdeviceptr address, const void *values, size_t count);
/// A new allocation, with the values in it.
CUdeviceptr team_copy(const member *to, const void *values, size_t count);
void team_download(const member *from, float *values, CUdeviceptr address, size_t count);
