// What the doctor finds wrong.
#pragma once

#include "runtime/device/driver.h"

extern int gs_problem_count;

/// Prints a problem, and returns false.
bool gs_problem(const char *format, ...) __attribute__((format(printf, 1, 2)));

/// Whether `result` is a success. If not, the problem is that "`action` fails".
bool gs_succeeds(CUresult result, const char *action);
