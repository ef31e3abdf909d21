#include "runtime/device/pageable.h"

#include "runtime/device/errand.h"
#include "runtime/device/host_memory.h"
#include "support/array.h"
#include "support/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum {
  MOST_THREADS = 8,
  SLOT_BYTES = 2 << 20,
  SMALLEST_COPY = 4 * SLOT_BYTES,
  BYTES_THAT_REPAY_PINNING = 64 << 20,
};

typedef struct copy {
  CUcontext context;
  CUstream stream;
  CUdeviceptr address;
  char *host;
  size_t size;
  bool uploads;
  atomic_size_t taken;
} copy;

typedef struct slot {
  char *memory;
  CUevent moved;
  size_t offset, size; ///< Of the chunk that it is busy with.
} slot;

typedef struct worker {
  copy *work;
  slot slots[2];
  CUresult result;
  pthread_t thread;
} worker;

static char *pinned;
static gs_errand pinning;
static size_t bytes_so_far;

static int thread_count(void) {
  static int count;
  cpu_set_t cores;
  if (count == 0)
    count = sched_getaffinity(0, sizeof cores, &cores) == 0
                ? GS_MIN(CPU_COUNT(&cores), MOST_THREADS)
                : 1;
  return count;
}

static CUresult pin(void *context) {
  GS_TRY(gs_driver.cuCtxPushCurrent(context));
  CUresult result = gs_driver.cuMemHostAlloc(
      (void **)&pinned, (size_t)2 * thread_count() * SLOT_BYTES, CU_MEMHOSTALLOC_PORTABLE);
  gs_driver.cuCtxPopCurrent(NULL);
  return result;
}

void gs_pageable_expect(size_t bytes) {
  if (bytes >= BYTES_THAT_REPAY_PINNING && thread_count() > 1 && gs_devices.open_count > 0)
    gs_errand_start(&pinning, pin, gs_devices.at[0].context);
}

static bool is_pageable(const char *host) {
  CUmemorytype type = CU_MEMORYTYPE_HOST;
  return gs_driver.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                         (CUdeviceptr)host) == CUDA_ERROR_INVALID_VALUE;
}

/// The driver refuses a copy that overruns an allocation before it moves a byte, so it gets those.
static bool fits(int device, CUdeviceptr address, size_t size) {
  CUdeviceptr base = 0;
  size_t allocated = 0;
  return gs_in_window(address - gs_device_shift(device)) ||
         (gs_driver.cuMemGetAddressRange(&base, &allocated, address) == CUDA_SUCCESS &&
          size <= base + allocated - address);
}

bool gs_pageable_pays(gs_queue queue, CUdeviceptr address, const void *host, size_t size) {
  CUcontext context = NULL;
  // A per-thread stream is not the workers'. Another context could be destroyed unseen, and the
  // slots with it.
  if (size < SMALLEST_COPY || thread_count() == 1 || queue.stream == CU_STREAM_PER_THREAD ||
      gs_driver.cuCtxGetCurrent(&context) != CUDA_SUCCESS ||
      context != gs_devices.at[queue.device].context || gs_in_window((CUdeviceptr)host) ||
      !is_pageable(host) || !is_pageable((const char *)host + size - 1) ||
      !fits(queue.device, address, size) || gs_queue_is_capturing(queue))
    return false;
  gs_pageable_expect(bytes_so_far += size);
  // A smaller copy is over before the slots are ready.
  return pinning.is_started && (pinning.is_done || size >= BYTES_THAT_REPAY_PINNING) &&
         gs_errand_finish(&pinning) == CUDA_SUCCESS;
}

static CUresult finish(const copy *work, slot *own) {
  if (own->size > 0)
    GS_TRY(gs_driver.cuEventSynchronize(own->moved));
  if (own->size > 0 && !work->uploads)
    memcpy(work->host + own->offset, own->memory, own->size);
  own->size = 0;
  return CUDA_SUCCESS;
}

static CUresult start(const copy *work, slot *own) {
  CUdeviceptr address = work->address + own->offset;
  own->size = GS_MIN(SLOT_BYTES, work->size - own->offset);
  if (work->uploads)
    memcpy(own->memory, work->host + own->offset, own->size);
  GS_TRY(work->uploads
             ? gs_driver.cuMemcpyHtoDAsync(address, own->memory, own->size, work->stream)
             : gs_driver.cuMemcpyDtoHAsync(own->memory, address, own->size, work->stream));
  return gs_driver.cuEventRecord(own->moved, work->stream);
}

static CUresult move_chunks(copy *work, slot slots[2]) {
  GS_TRY(gs_driver.cuCtxSetCurrent(work->context));
  for (int turn = 0; turn < 2; turn++)
    GS_TRY(gs_driver.cuEventCreate(&slots[turn].moved, CU_EVENT_DISABLE_TIMING));
  for (int turn = 0;; turn = !turn) {
    GS_TRY(finish(work, &slots[turn]));
    slots[turn].offset = atomic_fetch_add(&work->taken, SLOT_BYTES);
    if (slots[turn].offset >= work->size)
      return finish(work, &slots[!turn]);
    GS_TRY(start(work, &slots[turn]));
  }
}

static void *run_worker(void *data) {
  worker *self = data;
  self->result = move_chunks(self->work, self->slots);
  for (int turn = 0; turn < 2; turn++)
    if (self->slots[turn].moved)
      gs_driver.cuEventDestroy(self->slots[turn].moved);
  return NULL;
}

CUresult gs_pageable_copy(gs_queue queue, CUdeviceptr address, void *host, size_t size,
                          bool uploads) {
  copy work = {gs_devices.at[queue.device].context, queue.stream, address, host, size, uploads, 0};
  worker workers[MOST_THREADS];
  // Earlier work in the stream may still be writing the source.
  GS_TRY(gs_driver.cuStreamSynchronize(queue.stream));
  for (size_t i = 0; i < MOST_THREADS; i++) {
    char *own = pinned + i % thread_count() * 2 * SLOT_BYTES;
    workers[i] = (worker){.work = &work, .slots = {{.memory = own}, {.memory = own + SLOT_BYTES}}};
  }
  // The first is this thread. Any number of them gets all chunks done.
  int count = 1;
  while (count < thread_count() && (size_t)count * 2 * SLOT_BYTES < size &&
         gs_thread_start(&workers[count].thread, run_worker, &workers[count]))
    count++;
  run_worker(workers);
  CUresult result = workers[0].result;
  for (int i = 1; i < count; i++) {
    pthread_join(workers[i].thread, NULL);
    result = result == CUDA_SUCCESS ? workers[i].result : result;
  }
  // After a failure, slots may still be on their way.
  CUresult drained = gs_driver.cuStreamSynchronize(queue.stream);
  return result == CUDA_SUCCESS ? drained : result;
}

void gs_pageable_close(void) {
  if (pinning.is_started && gs_errand_finish(&pinning) == CUDA_SUCCESS)
    gs_pinned_free(pinned);
  pinning = (gs_errand){0};
  bytes_so_far = 0;
}
