#include "runtime/api/batch/pump.h"

#include "runtime/api/batch/backlog.h"
#include "runtime/api/schedule/control.h"
#include "runtime/api/session.h"
#include "support/threads.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

// It polls while the program is busy, since waking a thread costs more than a launch.
enum { MICROSECONDS_A_TICK = 150, IDLE_TICKS = 100 };
enum { NANOSECONDS_BETWEEN_POLLS = 100000000, NANOSECONDS_A_SECOND = 1000000000 };

static _Atomic uint64_t changes; ///< Odd while a batch is waiting.
static atomic_bool is_parked, is_exiting;
static sem_t alarm_bell;
static pid_t owner;
static pthread_mutex_t at_work = PTHREAD_MUTEX_INITIALIZER;

// A fork waits for these, or its child would inherit a lock that no thread gives back.
static void begin_work(void) {
  pthread_mutex_lock(&at_work);
}

static void end_work(void) {
  pthread_mutex_unlock(&at_work);
}

static void act_if_unchanged(uint64_t seen, void (*action)(void)) {
  begin_work();
  gs_lock();
  if (!is_exiting && changes == seen) {
    gs_devices_enter();
    action();
  }
  gs_leave(CUDA_SUCCESS);
  end_work();
}

/// A device can be asked to leave while the program makes no call.
static void watch_control_file(uint64_t seen) {
  struct timespec until;
  clock_gettime(CLOCK_MONOTONIC, &until);
  until.tv_nsec += NANOSECONDS_BETWEEN_POLLS;
  until.tv_sec += until.tv_nsec / NANOSECONDS_A_SECOND;
  until.tv_nsec %= NANOSECONDS_A_SECOND;
  if (sem_clockwait(&alarm_bell, CLOCK_MONOTONIC, &until) != 0)
    act_if_unchanged(seen, gs_control_poll);
}

static void park(uint64_t seen) {
  is_parked = true;
  if (changes == seen && gs_settings_in_use.control_path)
    watch_control_file(seen);
  else if (changes == seen)
    sem_wait(&alarm_bell);
  is_parked = false;
}

static void *run(void *unused) {
  for (int idle = 0; !is_exiting;) {
    uint64_t seen = changes;
    usleep(MICROSECONDS_A_TICK * gs_backlog_patience());
    idle = changes == seen ? idle + 1 : 0;
    if (idle > 0 && seen % 2)
      act_if_unchanged(seen, gs_backlog_flush_if_due);
    else if (idle * gs_backlog_patience() >= IDLE_TICKS)
      park(seen);
  }
  return unused;
}

// Registered after the driver's own handler, so it runs while the driver still works.
static void finish(void) {
  is_exiting = true;
  if (gs_enter_at_exit(owner))
    gs_leave(gs_backlog_flush());
}

static bool start(void) {
  pthread_t thread = 0;
  owner = getpid();
  return sem_init(&alarm_bell, 0, 0) == 0 && atexit(finish) == 0 &&
         pthread_atfork(begin_work, end_work, end_work) == 0 &&
         gs_thread_start(&thread, run, NULL) && pthread_detach(thread) == 0;
}

bool gs_pump_is_ready(void) {
  static bool tried, started;
  started = tried ? started : start();
  tried = true;
  return started && !is_exiting;
}

void gs_pump_watch(void) {
  changes++;
  if (is_parked && atomic_exchange(&is_parked, false))
    sem_post(&alarm_bell);
}

void gs_pump_dismiss(void) {
  changes++;
}
