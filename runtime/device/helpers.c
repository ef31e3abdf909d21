#include "runtime/device/helpers.h"

#include "runtime/device/code.h"
#include "support/array.h"

#include <string.h>

enum { WIDEST_ELEMENT = 16, MOST_BLOCKS = 2048 };

_Static_assert(GS_JOB_RANK - GS_MAX_RANK == 0 && GS_JOB_SOURCES - GS_MAX_DEVICES == 0,
               "a job holds any box, and a source for each device");

#define EMBED(name, path)                                                                          \
  extern const char name[];                                                                        \
  __asm__(".section .rodata\n.balign 16\n.hidden " #name "\n" #name ":\n.incbin \"" path           \
          "\"\n.byte 0\n.previous")

// GPUs get machine code, since compiling PTX takes longer than many programs run.
EMBED(gs_helpers_for_gpus, GS_HELPER_FATBIN);
EMBED(gs_helpers_for_emulator, GS_HELPER_PTX);

static gs_code code;
static int loaded_devices;

enum { COPY_ROWS, MOVE_RUNS, FILL_IDENTITY, MERGE_STORES, MERGE_UPDATES };
static gs_function kernels[] = {{.code = &code, .name = "copy_rows"},
                                {.code = &code, .name = "move_runs"},
                                {.code = &code, .name = "fill_identity"},
                                {.code = &code, .name = "merge_stores"},
                                {.code = &code, .name = "merge_updates"}};

uint64_t gs_identity_of(gs_combiner combiner) {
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
                       .identity = gs_identity_of(combiner),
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

static CUresult load(int kernel, int device) {
  code.image = (void *)(gs_devices.are_emulated ? gs_helpers_for_emulator : gs_helpers_for_gpus);
  return gs_function_load(&kernels[kernel], device);
}

static CUresult describe(gs_helper *helper, int device, int kernel, void *argument, long threads) {
  GS_TRY(load(kernel, device));
  long blocks = (threads + GS_JOB_THREADS - 1) / GS_JOB_THREADS;
  helper->argument = argument;
  helper->call = (gs_kernel_call){.function = kernels[kernel].handles[device],
                                  .grid = {GS_MIN(blocks, MOST_BLOCKS), 1, 1},
                                  .block = {GS_MIN(threads, GS_JOB_THREADS), 1, 1},
                                  .parameters = &helper->argument};
  return CUDA_SUCCESS;
}

static CUresult describe_job(gs_helper *helper, int device, int kernel) {
  return describe(helper, device, kernel, &helper->job, helper->job.count);
}

CUresult gs_helper_copy(gs_helper *helper, int device, gs_place to, gs_place from, size_t first,
                        size_t size) {
  const gs_box *layout = to.layout ? to.layout : from.layout;
  uint64_t bits = WIDEST_ELEMENT | to.address | from.address | layout->width;
  for (int i = 0; i < layout->rank; i++)
    bits |= layout->steps[i].stride;
  helper->job = job_for(to, layout, size, (gs_combiner){.width = 1 << __builtin_ctzll(bits)});
  helper->job.first = (long)first / helper->job.combiner.width;
  add_source(&helper->job, from);
  return describe_job(helper, device, COPY_ROWS);
}

CUresult gs_helper_move(gs_helper *helper, int device, gs_moves *moves) {
  long threads = 1;
  for (const gs_move *move = moves->at; move < moves->at + moves->count; move++)
    threads = GS_MAX(
        threads, move->size >> __builtin_ctzl(move->to | move->from | move->size | WIDEST_ELEMENT));
  GS_TRY(describe(helper, device, MOVE_RUNS, moves, threads));
  helper->call.grid[1] = moves->count;
  return CUDA_SUCCESS;
}

CUresult gs_helper_fill_identity(gs_helper *helper, gs_place target, size_t size,
                                 gs_combiner combiner) {
  helper->job = job_for(target, target.layout, size, combiner);
  return describe_job(helper, target.device, FILL_IDENTITY);
}

CUresult gs_helper_merge(gs_helper *helper, gs_place target, size_t size, gs_combiner combiner,
                         const gs_place *sources, ptrdiff_t count, CUdeviceptr snapshot) {
  helper->job = job_for(target, target.layout, size, combiner);
  helper->job.snapshot = gs_device_address(target.device, snapshot);
  for (ptrdiff_t i = 0; i < count; i++)
    add_source(&helper->job, sources[i]);
  return describe_job(helper, target.device,
                      combiner.with == GS_STORE ? MERGE_STORES : MERGE_UPDATES);
}

CUresult gs_helpers_load(void) {
  for (; loaded_devices < gs_devices.open_count; loaded_devices++)
    for (int kernel = 0; kernel < (int)GS_COUNT(kernels); kernel++)
      GS_TRY(load(kernel, loaded_devices));
  return CUDA_SUCCESS;
}

bool gs_helpers_are_loaded(void) {
  return loaded_devices == gs_devices.open_count;
}

void gs_helpers_close(void) {
  gs_code_unload(&code, 0);
  loaded_devices = 0;
  for (size_t i = 0; i < GS_COUNT(kernels); i++)
    memset(kernels[i].handles, 0, sizeof kernels[i].handles);
}
