// The report, and the outcome of GRIDSPLIT_VERIFY, as text on stderr.
#pragma once

#include "runtime/report.h"

void gs_print_report(gs_kernel_list kernels);
void gs_print_verdicts(gs_kernel_list kernels);
