// What to change first: the kernel that loses most time, why, and a remedy.
#pragma once

#include "runtime/report.h"

typedef struct gs_advice {
  const gs_kernel_record *kernel; ///< NULL if none loses much.
  bool runs_whole;                ///< Otherwise it loses by moving data.
  double lost_seconds;            ///< An estimate.
  int line;                       ///< In the kernel's file.
  gs_message reason;
  const char *remedy;
} gs_advice;

gs_advice gs_advise(gs_kernel_list kernels);
