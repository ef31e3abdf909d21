#include "team.h"

#include <stdlib.h>
#include <string.h>

static void open_slices(team *devices, const char *shape) {
  char *rest = NULL;
  devices->count = (int)strtol(shape, &rest, 10);
  unsigned size = *rest ? strtoul(rest + 1, NULL, 10) : 0, made = devices->count;
  CHECK(made >= 1 && made <= MOST_MEMBERS ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
  CUcontext primary = NULL;
  CUdevResource all = {0}, groups[MOST_MEMBERS] = {0};
  CHECK(cuDevicePrimaryCtxRetain(&primary, 0));
  CHECK(cuDeviceGetDevResource(0, &all, CU_DEV_RESOURCE_TYPE_SM));
  // The same groups that gridsplit takes.
  if (cuDevSmResourceSplitByCount(groups, &made, &all, NULL, 0, size) != CUDA_SUCCESS ||
      made != (unsigned)devices->count || groups[0].sm.smCount != size) {
    made = devices->count;
    CHECK(cuDevSmResourceSplitByCount(groups, &made, &all, NULL,
                                      CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING, size));
  }
  for (int i = 0; i < devices->count; i++) {
    CUdevResourceDesc description = NULL;
    CUgreenCtx slice = NULL;
    CHECK(cuDevResourceGenerateDesc(&description, &groups[i], 1));
    CHECK(cuGreenCtxCreate(&slice, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
    CHECK(cuCtxFromGreenCtx(&devices->members[i].context, slice));
  }
}

static void open_gpus(team *devices, const char *list) {
  int present = 0;
  CHECK(cuDeviceGetCount(&present));
  bool all = strcmp(list, "all") == 0;
  for (char *rest = (char *)list;
       devices->count < MOST_MEMBERS && (all ? devices->count < present : *rest);
       rest += *rest == ',') {
    int ordinal = all ? devices->count : (int)strtol(rest, &rest, 10);
    CHECK(cuDevicePrimaryCtxRetain(&devices->members[devices->count++].context, ordinal));
  }
  // Where this fails, the driver stages the copies through the host.
  for (int i = 0; i < devices->count; i++) {
    team_use(devices, i);
    for (int peer = 0; peer < devices->count; peer++)
      if (peer != i)
        cuCtxEnablePeerAccess(devices->members[peer].context, 0);
  }
}

void team_open(team *devices, const char *which, const char *file, const char *kernel) {
  static const char slices[] = "slices:";
  CHECK(cuInit(0));
  if (strncmp(which, slices, strlen(slices)) == 0)
    open_slices(devices, which + strlen(slices));
  else
    open_gpus(devices, which);
  for (int i = 0; i < devices->count; i++) {
    member *self = &devices->members[i];
    team_use(devices, i);
    CHECK(cuStreamCreate(&self->stream, CU_STREAM_NON_BLOCKING));
    for (int parity = 0; parity < 2; parity++)
      CHECK(cuEventCreate(&self->done[parity], CU_EVENT_DISABLE_TIMING));
    self->kernel = load_kernel(file, kernel);
    CHECK(cuMemAlloc(&self->sums, MOST_SUM_BYTES));
    CHECK(cuMemHostAlloc(&self->fetched_sums, MOST_SUM_BYTES, CU_MEMHOSTALLOC_PORTABLE));
  }
}

member *team_use(team *devices, int index) {
  CHECK(cuCtxSetCurrent(devices->members[index].context));
  return &devices->members[index];
}

void team_wait(void *state) {
  team *devices = state;
  for (int i = 0; i < devices->count; i++)
    CHECK(cuStreamSynchronize(team_use(devices, i)->stream));
}

share team_share(const team *devices, int index, size_t total) {
  size_t first = total * index / devices->count;
  return (share){first, total * (index + 1) / devices->count - first};
}

void team_mark(const team *devices, int index, int parity) {
  const member *self = &devices->members[index];
  if (devices->count > 1)
    CHECK(cuEventRecord(self->done[parity], self->stream));
}

void team_wait_for_neighbours(const team *devices, int index, int parity) {
  const member *self = &devices->members[index];
  if (index > 0)
    CHECK(cuStreamWaitEvent(self->stream, self[-1].done[parity], 0));
  if (index < devices->count - 1)
    CHECK(cuStreamWaitEvent(self->stream, self[1].done[parity], 0));
}

member *team_start_sums(team *devices, int index, size_t bytes) {
  member *self = team_use(devices, index);
  CHECK(cuMemsetD8Async(self->sums, 0, bytes, self->stream));
  return self;
}

void team_fetch_sums(const member *from, size_t bytes) {
  CHECK(cuMemcpyDtoHAsync(from->fetched_sums, from->sums, bytes, from->stream));
}

double team_total(team *devices) {
  double total = 0;
  team_wait(devices);
  for (int i = 0; i < devices->count; i++)
    total += *(const double *)devices->members[i].fetched_sums;
  return total;
}

CUgraphExec team_capture(team *devices, int first, int steps, step_function *step) {
  const member *origin = team_use(devices, 0);
  CHECK(cuStreamBeginCapture(origin->stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  for (int i = 0; i < devices->count; i++) {
    const member *self = team_use(devices, i);
    if (i > 0)
      CHECK(cuStreamWaitEvent(self->stream, origin->done[0], 0));
    // Captured work may wait only for events that were recorded in the capture.
    team_mark(devices, i, 0);
    team_mark(devices, i, 1);
  }
  for (int index = first; index < first + steps; index++)
    step(devices, index);
  for (int i = 1; i < devices->count; i++) {
    CUevent done = team_use(devices, i)->done[0];
    team_mark(devices, i, 0);
    CHECK(cuStreamWaitEvent(team_use(devices, 0)->stream, done, 0));
  }
  CUgraph graph = NULL;
  CUgraphExec executable = NULL;
  CHECK(cuStreamEndCapture(origin->stream, &graph));
  CHECK(cuGraphInstantiate(&executable, graph, 0));
  CHECK(cuGraphDestroy(graph));
  return executable;
}

CUdeviceptr team_allocate(team *devices, int index, size_t count) {
  CUdeviceptr address = 0;
  team_use(devices, index);
  CHECK(cuMemAlloc(&address, count * sizeof(float)));
  return address;
}

void team_upload(const member *to, CUdeviceptr address, const void *values, size_t count) {
  CHECK(cuMemcpyHtoDAsync(address, values, count * sizeof(float), to->stream));
}

CUdeviceptr team_copy(const member *to, const void *values, size_t count) {
  CUdeviceptr address = 0;
  CHECK(cuMemAlloc(&address, count * sizeof(float)));
  team_upload(to, address, values, count);
  CHECK(cuStreamSynchronize(to->stream));
  return address;
}

void team_download(const member *from, float *values, CUdeviceptr address, size_t count) {
  CHECK(cuMemcpyDtoHAsync(values, address, count * sizeof *values, from->stream));
  CHECK(cuStreamSynchronize(from->stream));
}
