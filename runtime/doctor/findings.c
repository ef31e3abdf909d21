#include "runtime/doctor/findings.h"

#include <stdarg.h>
#include <stdio.h>

int gs_problem_count;

bool gs_problem(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("  PROBLEM: ", stdout);
  vprintf(format, arguments);
  putchar('\n');
  va_end(arguments);
  gs_problem_count++;
  return false;
}

bool gs_succeeds(CUresult result, const char *action) {
  const char *text = result == CUDA_SUCCESS ? NULL : gs_error_text(result);
  return result == CUDA_SUCCESS ||
         gs_problem("%s fails with error %d: %s", action, result, text ? text : "unknown");
}
