#include "runtime/device/links.h"

#include "runtime/device/helpers.h"
#include "runtime/device/window.h"
#include "runtime/report.h"
#include "support/array.h"

#include <stdlib.h>
#include <string.h>

typedef enum link_state { UNTESTED, WORKS, UNUSABLE } link_state;

// Small copies, large ones and a kernel's loads can each take another route through the hardware.
enum { SMALL_COPY = 100, LOADED = 4096, COPIED = GS_LINK_TEST_BYTES - LOADED };

static link_state states[GS_MAX_DEVICES][GS_MAX_DEVICES];
static bool all_forbidden;

void gs_links_forbid(bool forbidden) {
  all_forbidden = forbidden;
}

void gs_links_forget(void) {
  memset(states, 0, sizeof states);
}

static CUresult load_over_link(gs_queue target, int source, CUdeviceptr address) {
  gs_moves moves = {
      {{gs_device_address(target.device, address), gs_device_address(source, address), LOADED, 0}},
      1};
  gs_helper helper;
  GS_TRY(gs_helper_move(&helper, target.device, &moves));
  return gs_queue_launch(target, &helper.call);
}

static CUresult send_pattern(gs_queue source, gs_queue target, const char *sent, char *received) {
  CUdeviceptr area = gs_devices.at[0].window;
  GS_TRY(gs_queue_upload(source, area, sent, GS_LINK_TEST_BYTES));
  GS_TRY(gs_queue_synchronize(source));
  GS_TRY(gs_queue_fill(target, area, 0, 1, GS_LINK_TEST_BYTES));
  GS_TRY(gs_queue_copy(target, area, source.device, area, SMALL_COPY));
  GS_TRY(gs_queue_copy(target, area + SMALL_COPY, source.device, area + SMALL_COPY,
                       COPIED - SMALL_COPY));
  GS_TRY(load_over_link(target, source.device, area + COPIED));
  GS_TRY(gs_queue_download(target, received, area, GS_LINK_TEST_BYTES));
  return gs_queue_synchronize(target);
}

/// Runs on streams of its own, so it waits for none of the program's work.
static CUresult carry_pattern(int from, int to, bool *intact) {
  char *sent = GS_NEW(char, (size_t)2 * GS_LINK_TEST_BYTES), *received = sent + GS_LINK_TEST_BYTES;
  unsigned seed = from * GS_MAX_DEVICES + to;
  for (int i = 0; i < GS_LINK_TEST_BYTES; i += sizeof seed) {
    seed = seed * 1664525 + 1013904223;
    memcpy(sent + i, &seed, sizeof seed);
  }
  gs_queue source = {from, NULL}, target = {to, NULL};
  CUresult result = gs_queue_create(&source, false);
  if (result == CUDA_SUCCESS)
    result = gs_queue_create(&target, false);
  if (result == CUDA_SUCCESS)
    result = send_pattern(source, target, sent, received);
  // Nothing tracks this work, so none may be left to meet an unmapped granule.
  if (result != CUDA_SUCCESS && target.stream)
    gs_queue_synchronize(target);
  *intact = memcmp(sent, received, GS_LINK_TEST_BYTES) == 0;
  gs_queue_destroy(source);
  gs_queue_destroy(target);
  free(sent);
  return result;
}

static bool has_room(int device) {
  CUdeviceptr area = gs_devices.at[0].window;
  return gs_window_has_room(device, area, area + GS_LINK_TEST_BYTES);
}

CUresult gs_link_try(int from, int to, bool *intact) {
  CUdeviceptr area = gs_devices.at[0].window;
  GS_TRY(gs_window_back(from, area, area + GS_LINK_TEST_BYTES));
  GS_TRY(gs_window_back(to, area, area + GS_LINK_TEST_BYTES));
  GS_TRY(has_room(from) && has_room(to) ? gs_window_share(from, to) : CUDA_ERROR_OUT_OF_MEMORY);
  // The driver may give a copy to either device, and one that has no access hangs or fails.
  GS_TRY(gs_window_share(to, from));
  *intact = gs_driver.skips_work;
  return *intact ? CUDA_SUCCESS : carry_pattern(from, to, intact);
}

static bool test_link(int from, int to) {
  static bool warned;
  CUdevice source = gs_devices.at[from].gpu, target = gs_devices.at[to].gpu;
  int offered = 0;
  // Slices share one memory, with no link to go wrong.
  if (source == target)
    return true;
  if (gs_driver.cuDeviceCanAccessPeer(&offered, target, source) != CUDA_SUCCESS)
    return false;
  bool intact = false;
  if (!offered || gs_link_try(from, to, &intact) != CUDA_SUCCESS)
    return false;
  if (!intact && !warned) {
    gs_warn("the peer link from '%s' to '%s' damages data; such links are replaced by copies "
            "through host memory",
            gs_report.devices[from].name, gs_report.devices[to].name);
    warned = true;
  }
  return intact;
}

bool gs_link_works(int from, int to) {
  // On a full device the test would get host memory, and prove nothing.
  if (states[from][to] == UNTESTED &&
      (gs_devices.at[from].gpu == gs_devices.at[to].gpu || (has_room(from) && has_room(to))))
    states[from][to] = !all_forbidden && test_link(from, to) ? WORKS : UNUSABLE;
  return states[from][to] == WORKS;
}

void gs_links_test_neighbours(void) {
  for (int device = 1; device < gs_devices.open_count; device++) {
    gs_link_works(device - 1, device);
    gs_link_works(device, device - 1);
  }
}
