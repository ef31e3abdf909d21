#include "runtime/device/errand.h"

#include "support/threads.h"

#include <stdlib.h>
#include <unistd.h>

static atomic_int running;
static pid_t owner;

static void *run(void *data) {
  gs_errand *errand = data;
  // Or else its calls would spoil a capture that the program has begun meanwhile.
  gs_driver.cuThreadExchangeStreamCaptureMode(
      &(CUstreamCaptureMode){CU_STREAM_CAPTURE_MODE_RELAXED});
  errand->result = errand->work(errand->argument);
  errand->is_done = true;
  running--;
  return NULL;
}

// Registered after the driver's own handler, which must not find them at work.
static void wait_for_all(void) {
  while (running > 0 && getpid() == owner)
    usleep(100);
}

void gs_errand_start(gs_errand *errand, CUresult (*work)(void *), void *argument) {
  if (errand->is_started)
    return;
  if (!owner && atexit(wait_for_all) == 0)
    owner = getpid();
  *errand = (gs_errand){.work = work, .argument = argument, .is_started = true};
  running++;
  errand->has_thread = gs_thread_start(&errand->thread, run, errand);
  running -= !errand->has_thread;
}

CUresult gs_errand_finish(gs_errand *errand) {
  if (errand->has_thread)
    pthread_join(errand->thread, NULL);
  else if (!errand->is_done)
    errand->result = errand->work(errand->argument);
  errand->has_thread = false;
  errand->is_done = true;
  return errand->result;
}
