// The report as JSON.
#pragma once

#include "runtime/report.h"

#include <stdio.h>

/// Closes the file.
void gs_write_json_report(FILE *file, gs_kernel_list kernels);
