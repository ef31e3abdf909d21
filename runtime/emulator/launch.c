#include "runtime/emulator/launch.h"

#include "runtime/emulator/extension.h"
#include "runtime/emulator/stream.h"
#include "support/array.h"
#include "support/volume.h"

#include <stdlib.h>
#include <string.h>

enum { ARGUMENT_ALIGNMENT = 16 };

static _Thread_local emu_launch expected;

void gridsplit_emulator_expect(const gs_box *boxes, size_t count, uint64_t shift) {
  expected = (emu_launch){.boxes = boxes, .box_count = count, .shift = shift};
}

void emu_forget_footprint(const char *unused) {
  (void)unused;
  expected = (emu_launch){0};
}

static size_t argument_bytes(const gs_image_kernel *code) {
  const gs_image_parameter *last =
      code->parameter_count ? &code->parameters[code->parameter_count - 1] : NULL;
  return last ? last->offset + last->size : 0;
}

static CUresult check_shape(const emu_launch *launch, unsigned shared_bytes) {
  uint64_t threads = 1;
  for (int axis = 0; axis < 3; axis++) {
    EMU_REQUIRE(launch->grid[axis] - 1 <
                        (unsigned)emu_attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis) &&
                    launch->block[axis] - 1 <
                        (unsigned)emu_attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + axis),
                INVALID_VALUE);
    threads *= launch->block[axis];
  }
  EMU_REQUIRE(threads <= EMU_MAX_THREADS &&
                  shared_bytes <= (unsigned)launch->function->max_dynamic_shared,
              INVALID_VALUE);
  return CUDA_SUCCESS;
}

static CUresult copy_extra(char *packed, size_t size, void **extra) {
  const void *buffer = NULL;
  const size_t *given = NULL;
  for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    EMU_REQUIRE(extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER ||
                    extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE,
                INVALID_VALUE);
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
      buffer = extra[1];
    else
      given = extra[1];
  }
  EMU_REQUIRE(buffer && given && *given >= size, INVALID_VALUE);
  memcpy(packed, buffer, size);
  return CUDA_SUCCESS;
}

static CUresult copy_arguments(char *packed, const gs_image_kernel *code, void **parameters,
                               void **extra) {
  EMU_REQUIRE(!parameters || !extra, INVALID_VALUE);
  if (extra && code->parameter_count > 0)
    return copy_extra(packed, argument_bytes(code), extra);
  for (uint64_t i = 0; i < code->parameter_count; i++) {
    EMU_REQUIRE(parameters && parameters[i], INVALID_VALUE);
    memcpy(packed + code->parameters[i].offset, parameters[i], code->parameters[i].size);
  }
  return CUDA_SUCCESS;
}

static double speed_of(const emu_launch *launch) {
  return emu_options.speeds[launch->function->module->context->device];
}

static double duration_of(const emu_launch *launch, emu_work work) {
  double speed = speed_of(launch);
  // More speed is more lanes, which do nothing for one thread.
  double steps = GS_MAX((double)work.total / (speed * EMU_LANES),
                        (double)work.longest_thread / GS_MIN(speed, 1));
  return GS_MAX(launch->least_duration, EMU_SECONDS_TO_START + steps / EMU_INSTRUCTIONS_PER_SECOND);
}

static CUresult run(emu_task *task) {
  emu_work work = {0};
  CUresult result = emu_grid_run(task->data, &work);
  task->duration = duration_of(task->data, work);
  return result;
}

/// One block of memory holds the launch, its boxes and its arguments.
emu_launch *emu_launch_copy(const emu_launch *launch) {
  size_t box_bytes = launch->box_count * sizeof(gs_box);
  size_t header = GS_ROUND_UP(sizeof *launch + box_bytes, ARGUMENT_ALIGNMENT);
  size_t size = argument_bytes(launch->function->code);
  emu_launch *copy = gs_zeroed(1, header + size);
  *copy = *launch;
  copy->arguments = (char *)copy + header;
  if (launch->boxes)
    copy->boxes = memcpy(copy + 1, launch->boxes, box_bytes);
  if (launch->arguments)
    memcpy((char *)copy + header, launch->arguments, size);
  return copy;
}

CUresult emu_launch_new(emu_launch **launch, const CUDA_KERNEL_NODE_PARAMS *given) {
  emu_launch wanted = {given->func,
                       {given->gridDimX, given->gridDimY, given->gridDimZ},
                       {given->blockDimX, given->blockDimY, given->blockDimZ},
                       expected.boxes,
                       expected.box_count,
                       expected.shift,
                       NULL,
                       0};
  EMU_TRY(emu_function_check(given->func));
  EMU_TRY(check_shape(&wanted, given->sharedMemBytes));
  wanted.least_duration = EMU_SECONDS_TO_START + gs_threads(wanted.grid, wanted.block) /
                                                     (speed_of(&wanted) * EMU_THREADS_PER_SECOND);
  *launch = emu_launch_copy(&wanted);
  CUresult result = copy_arguments((char *)(*launch)->arguments, given->func->code,
                                   given->kernelParams, given->extra);
  if (result != CUDA_SUCCESS)
    free(*launch);
  return result;
}

emu_task emu_launch_task(const emu_launch *launch) {
  emu_task task = {.duration = launch->least_duration};
  if (emu_options.execute) {
    task.run = run;
    task.data = emu_launch_copy(launch);
  }
  return task;
}

static CUresult queue_launch(CUstream handle, const CUDA_KERNEL_NODE_PARAMS *given) {
  EMU_ENTER_CONTEXT_OR(OUT_OF_MEMORY);
  emu_stream *stream = NULL;
  emu_launch *launch = NULL;
  EMU_TRY(emu_stream_for_work(handle, &stream));
  EMU_TRY(emu_launch_new(&launch, given));
  emu_submit(stream, emu_launch_task(launch), NULL);
  free(launch);
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream handle, void **parameters, void **extra) {
  EMU_TAKE_FOOTPRINT();
  return queue_launch(handle, &(CUDA_KERNEL_NODE_PARAMS){function, grid_x, grid_y, grid_z, block_x,
                                                         block_y, block_z, shared_bytes, parameters,
                                                         extra, NULL, NULL});
}

// Blocks still run one after another: a grid-wide barrier is reported when it is reached.
CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared_bytes, CUstream handle,
                                   void **parameters) {
  return cuLaunchKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes,
                        handle, parameters, NULL);
}

// Plain stream order satisfies every attribute that the emulator can run.
CUresult cuLaunchKernelEx(const CUlaunchConfig *given, CUfunction function, void **parameters,
                          void **extra) {
  EMU_REQUIRE(given, INVALID_VALUE);
  return cuLaunchKernel(function, given->gridDimX, given->gridDimY, given->gridDimZ,
                        given->blockDimX, given->blockDimY, given->blockDimZ, given->sharedMemBytes,
                        given->hStream, parameters, extra);
}
