// The devices in use, and their contexts. Device 0 is the primary: the one that the program sees.
#pragma once

#include "runtime/device/crew.h"
#include "runtime/device/driver.h"

#define GS_EACH_DEVICE(device) for (int device = 0; (device) < gs_devices.open_count; (device)++)

typedef struct gs_device {
  CUdevice gpu; ///< Slices share theirs.
  int number;   ///< What the user calls it.
  int architecture;
  double speed;    ///< Relative to the primary.
  bool is_excused; ///< The user wants it idle for now.
  bool is_unfit;   ///< It cannot run the program's code.
  CUgreenCtx slice;
  CUcontext context;
  CUdeviceptr window;
} gs_device;

typedef struct gs_device_set {
  int count;
  int open_count; ///< The primary opens first, and the rest when they are first needed.
  gs_device at[GS_MAX_DEVICES];
  /// The primary is whatever context the program has made current, which may be a library's.
  bool follows_program;
  bool are_emulated;
  bool are_alike; ///< They run the same machine code, and so round alike.
  bool has_virtual_memory;
  uint64_t granule;
  uint64_t window_size;
  int max_grid[3];
  /// Rough figures for deciding whether a split pays.
  double instructions_per_second;
  double instructions_a_block; ///< An SM starts blocks no faster than if each ran this many.
  double link_bytes_per_second;
} gs_device_set;

extern gs_device_set gs_devices;

/// Pinned host memory that takes what the devices have no room for. It has a window and holds
/// bytes as a device does, under the last device's number, and runs nothing.
enum { GS_STORE_DEVICE = GS_MAX_DEVICES - 1 };

static inline bool gs_has_store(void) {
  return gs_devices.count <= GS_STORE_DEVICE;
}

static inline bool gs_is_store(int device) {
  return device == GS_STORE_DEVICE && gs_has_store();
}

CUresult gs_devices_find(const gs_settings *settings, gs_message *error);

/// Whether a device had this number at the start, even if it has been left out since.
bool gs_devices_were_given(int number);

/// Slices count as one.
int gs_devices_gpu_count(void);
/// -1 for a GPU that is not in use.
int gs_devices_ordinal_of(CUdevice gpu);
/// The compute capability of the current context's GPU, such as 90.
int gs_devices_architecture(void);

/// Gives the primary its context, and its address window if `with_window`. If it is busy, the next
/// device takes its place.
CUresult gs_devices_open_primary(bool with_window);
/// The program looks set to take this long. If that is long enough, threads start on the other
/// devices' contexts, which a split would otherwise wait for.
void gs_devices_expect_work(double seconds);
/// About what gs_devices_open_all would take now.
double gs_devices_seconds_to_open(void);

/// Opens the rest. One that cannot be opened is left out, with a message.
void gs_devices_open_all(void);
void gs_devices_close(void);

/// Brackets the runtime's work on this thread, so that the program's own context survives it.
/// Returns that context.
CUcontext gs_devices_enter(void);
void gs_devices_leave(void);
/// Makes the device's context current, until gs_devices_leave.
CUresult gs_device_use(int device);

CUresult gs_device_synchronize(int device);
/// Waits for every open device, even after one has failed. Returns the first error.
CUresult gs_devices_synchronize(void);

static inline bool gs_in_window(CUdeviceptr address) {
  return gs_devices.at[0].window && address - gs_devices.at[0].window < gs_devices.window_size;
}

/// From the program's addresses, which are in the primary's window, to the device's.
static inline uint64_t gs_device_shift(int device) {
  return gs_devices.at[device].window - gs_devices.at[0].window;
}

static inline CUdeviceptr gs_device_address(int device, CUdeviceptr address) {
  return gs_in_window(address) ? address + gs_device_shift(device) : address;
}
