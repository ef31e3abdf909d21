// Kernels that work on the same buffers share a layout: one set of shares, so that their data stays
// in line. Their parts are timed now and then, and the shares follow the times.
#pragma once

#include "runtime/api/modules.h"

/// For gs_launch.
const double *gs_layout_weights(gs_kernel *kernel);

/// Call before a launch is planned. While shares are being settled, it may wait for the launch
/// before last.
void gs_layout_consult(gs_kernel *kernel, gs_launch *launch);

/// Call before a split runs. Returns the sample that is to time it; or NULL.
gs_sample *gs_layout_enter(gs_kernel *kernel, const gs_launch *launch, const gs_plan *plan);

void gs_layout_count_split(gs_kernel *kernel);

/// Whether the kernel's next launches are to be timed, which they cannot be in a graph.
bool gs_layout_wants_timing(gs_kernel *kernel);

/// No buffer or kernel may be left.
void gs_layouts_close(void);
