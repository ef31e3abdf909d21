// Threads of gridsplit's own.
#pragma once

#include <pthread.h>
#include <stdbool.h>

/// The thread takes no signals, which are the program's.
bool gs_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/// The monotonic clock, in seconds.
double gs_now(void);
