// One launch, from its plan to its parts on the devices.
#pragma once

#include "runtime/api/modules.h"
#include "runtime/device/queue.h"

typedef struct gs_outcome {
  bool was_split, missed, is_settled;
  int parts;
  double instructions;
  gs_launch_facts facts;
} gs_outcome;

/// `arguments` is packed as the summary says; NULL if the call does not match that.
gs_launch gs_describe_launch(const gs_kernel_call *call, gs_kernel *kernel, const char *arguments);

/// If `seals` is not NULL, appends those that the plan rests on to that stb_ds array.
CUresult gs_dispatch(CUstream handle, const gs_kernel_call *call, gs_kernel *kernel,
                     const gs_launch *request, gs_outcome *outcome, gs_seal **seals);

/// For direct mode.
CUresult gs_dispatch_directly(CUstream handle, const gs_kernel_call *call, gs_kernel *kernel);

void gs_count_launch(gs_kernel *kernel, gs_outcome outcome);
