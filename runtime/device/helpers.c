#include "runtime/device/helpers.h"

#include "runtime/device/code.h"
#include "runtime/device/helper_job.h"
#include "support/array.h"

#include <string.h>

enum { WIDEST_ELEMENT = 16, MOST_BLOCKS = 2048 };

_Static_assert(GS_JOB_RANK - GS_MAX_RANK == 0 && GS_JOB_SOURCES - GS_MAX_DEVICES == 0,
               "a job holds any box, and a source for each device");

extern const char gs_helper_ptx[];
__asm__(".section .rodata\n.hidden gs_helper_ptx\ngs_helper_ptx:\n.incbin \"" GS_HELPER_PTX
        "\"\n.byte 0\n.previous");

static gs_code code = {.image = (void *)gs_helper_ptx};

enum { COPY_ROWS, FILL_IDENTITY, MERGE_STORES, MERGE_UPDATES };
static gs_function kernels[] = {{.code = &code, .name = "copy_rows"},
                                {.code = &code, .name = "fill_identity"},
                                {.code = &code, .name = "merge_stores"},
                                {.code = &code, .name = "merge_updates"}};

static uint64_t identity_of(gs_combiner combiner) {
  uint64_t ones = combiner.width == 8 ? UINT64_MAX : UINT32_MAX;
  switch (combiner.with) {
  case GS_SIGNED_MIN:
    return ones / 2;
  case GS_SIGNED_MAX:
    return ones / 2 + 1;
  case GS_UNSIGNED_MIN:
  case GS_AND:
    return ones;
  default:
    return 0;
  }
}

static gs_helper_job job_for(gs_place target, const gs_box *layout, size_t size,
                             gs_combiner combiner) {
  gs_helper_job job = {.count = (long)size / combiner.width,
                       .combiner = combiner,
                       .identity = identity_of(combiner),
                       .packed_target = !target.layout,
                       .target = gs_place_address(target)};
  for (; layout && job.rank < layout->rank; job.rank++) {
    job.row = layout->width / combiner.width;
    job.strides[job.rank] = layout->steps[job.rank].stride;
    job.counts[job.rank] = layout->steps[job.rank].count;
  }
  return job;
}

static void add_source(gs_helper_job *job, gs_place source) {
  job->packed_sources |= (unsigned long)!source.layout << job->source_count;
  job->sources[job->source_count++] = gs_place_address(source);
}

static CUresult run(gs_queue queue, int kernel, gs_helper_job *job) {
  GS_TRY(gs_function_load(&kernels[kernel], queue.device));
  long blocks = (job->count + GS_JOB_THREADS - 1) / GS_JOB_THREADS;
  gs_kernel_call call = {.function = kernels[kernel].handles[queue.device],
                         .grid = {GS_MIN(blocks, MOST_BLOCKS), 1, 1},
                         .block = {GS_MIN(job->count, GS_JOB_THREADS), 1, 1},
                         .parameters = (void *[]){job}};
  return gs_queue_launch_own(queue, &call);
}

CUresult gs_helper_copy(gs_queue queue, gs_place to, gs_place from, size_t first, size_t size) {
  const gs_box *layout = to.layout ? to.layout : from.layout;
  uint64_t bits = WIDEST_ELEMENT | to.address | from.address | layout->width;
  for (int i = 0; i < layout->rank; i++)
    bits |= layout->steps[i].stride;
  gs_helper_job job = job_for(to, layout, size, (gs_combiner){.width = 1 << __builtin_ctzll(bits)});
  job.first = (long)first / job.combiner.width;
  add_source(&job, from);
  return run(queue, COPY_ROWS, &job);
}

CUresult gs_helper_fill_identity(gs_queue queue, gs_place target, size_t size,
                                 gs_combiner combiner) {
  gs_helper_job job = job_for(target, target.layout, size, combiner);
  // A memset costs the host a third of what a launch does.
  return job.identity || target.layout ? run(queue, FILL_IDENTITY, &job)
                                       : gs_queue_fill(queue, target.address, 0, 1, size);
}

CUresult gs_helpers_load(void) {
  GS_EACH_DEVICE (device)
    for (size_t i = 0; i < GS_COUNT(kernels); i++)
      GS_TRY(gs_function_load(&kernels[i], device));
  return CUDA_SUCCESS;
}

CUresult gs_helper_merge(gs_queue queue, gs_place target, size_t size, gs_combiner combiner,
                         const gs_place *sources, ptrdiff_t count, CUdeviceptr snapshot) {
  gs_helper_job job = job_for(target, target.layout, size, combiner);
  job.snapshot = gs_device_address(queue.device, snapshot);
  for (ptrdiff_t i = 0; i < count; i++)
    add_source(&job, sources[i]);
  return run(queue, combiner.with == GS_STORE ? MERGE_STORES : MERGE_UPDATES, &job);
}

void gs_helpers_close(void) {
  gs_code_unload(&code, 0);
  for (size_t i = 0; i < GS_COUNT(kernels); i++)
    memset(kernels[i].handles, 0, sizeof kernels[i].handles);
}
