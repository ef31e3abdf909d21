// A thread that flushes a batch which the program has left lying.
#pragma once

#include <stdbool.h>

/// Starts the thread if need be. False if there is none to rely on, as at exit.
bool gs_pump_is_ready(void);

/// Call when a batch gets its first task, and when it is taken.
void gs_pump_watch(void);
void gs_pump_dismiss(void);
