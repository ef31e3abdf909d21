// A thread that acts while the program makes no call: it flushes a batch that was left lying, and
// polls the control file.
#pragma once

#include <stdbool.h>

/// Starts the thread if need be. False if there is none to rely on, as at exit.
bool gs_pump_is_ready(void);

/// Call when a batch gets its first task, and when it is taken.
void gs_pump_watch(void);
void gs_pump_dismiss(void);
