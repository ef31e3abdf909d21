#include "runtime/doctor/link_table.h"

#include "runtime/device/events.h"
#include "runtime/device/links.h"
#include "runtime/device/window.h"
#include "runtime/doctor/findings.h"

#include <stdio.h>

enum { TIMED_COPIES = 4 };

typedef struct tally {
  int missing, damaging, failing;
  CUresult error;
} tally;

/// Enough to hide a copy's latency, if the two have room for it.
static uint64_t timed_bytes(int from, int to) {
  CUdeviceptr area = gs_devices.at[0].window;
  uint64_t bytes = gs_devices.are_emulated ? 1 << 20 : 64 << 20;
  while (bytes > GS_LINK_TEST_BYTES && !(gs_window_has_room(from, area, area + bytes) &&
                                         gs_window_has_room(to, area, area + bytes)))
    bytes /= 2;
  return bytes;
}

static CUresult time_copies(gs_queue queue, int from, gs_timer timers[2], double *speed) {
  CUdeviceptr area = gs_devices.at[0].window;
  uint64_t bytes = timed_bytes(from, queue.device);
  GS_TRY(gs_window_back(from, area, area + bytes));
  GS_TRY(gs_window_back(queue.device, area, area + bytes));
  // The first copy wakes the link up.
  for (int copy = 0; copy <= TIMED_COPIES; copy++) {
    GS_TRY(gs_queue_copy(queue, area, from, area, bytes));
    GS_TRY(gs_timer_record(&timers[copy > 0], queue));
  }
  GS_TRY(gs_queue_synchronize(queue));
  double seconds = 0;
  GS_TRY(gs_timer_seconds(timers[0], timers[1], &seconds));
  *speed = (double)(TIMED_COPIES * bytes) / seconds;
  return CUDA_SUCCESS;
}

static CUresult test_and_time(int from, int to, bool *intact, double *speed) {
  gs_queue queue = {to, NULL};
  gs_timer timers[2] = {0};
  GS_TRY(gs_link_try(from, to, intact));
  GS_TRY(gs_queue_create(&queue, false));
  CUresult result = time_copies(queue, from, timers, speed);
  gs_timer_free(&timers[0]);
  gs_timer_free(&timers[1]);
  gs_queue_destroy(queue);
  return result;
}

static void print_link(int from, int to, tally *found) {
  CUdevice source = gs_devices.at[from].gpu, target = gs_devices.at[to].gpu;
  int offered = source == target;
  bool intact = false;
  double speed = 0;
  CUresult result =
      offered ? CUDA_SUCCESS : gs_driver.cuDeviceCanAccessPeer(&offered, target, source);
  if (result == CUDA_SUCCESS && offered)
    result = test_and_time(from, to, &intact, &speed);
  // Over PCIe, a GPU has at most eight peers.
  if ((result == CUDA_SUCCESS && !offered) || result == CUDA_ERROR_TOO_MANY_PEERS) {
    found->missing++;
    printf("%8s", "none");
  } else if (result != CUDA_SUCCESS) {
    found->failing++;
    found->error = result;
    printf("%8s", "FAILS");
  } else if (!intact) {
    found->damaging++;
    printf("%8s", "DAMAGES");
  } else {
    printf("%8.1f", speed / 1e9);
  }
}

void gs_print_link_table(void) {
  tally found = {0};
  printf("  GB/s%s, from the row's device to the column's. A figure means that a test pattern "
         "arrived intact.\n    ",
         gs_devices.are_emulated  ? " (modelled)"
         : gs_devices.at[0].slice ? " (within one GPU's memory)"
                                  : "");
  GS_EACH_DEVICE (to)
    printf("%8d", to);
  GS_EACH_DEVICE (from) {
    printf("\n%4d", from);
    GS_EACH_DEVICE (to) {
      // If a link hangs, the output shows which.
      fflush(stdout);
      if (from == to)
        printf("%8s", "-");
      else
        print_link(from, to, &found);
    }
  }
  putchar('\n');
  if (found.missing)
    printf(
        "  %d links are not on offer, so their data goes through host memory, which is slower.\n",
        found.missing);
  if (found.damaging)
    gs_problem("%d links damage data. gridsplit goes through host memory instead, but other "
               "programs may not. Look at the machine's IOMMU and PCIe ACS settings",
               found.damaging);
  if (found.failing)
    gs_succeeds(found.error, "a link's test");
}
