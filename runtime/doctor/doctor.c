// The half of `gridsplit-cc --doctor` that talks to the driver. It opens the devices as a program
// would, under the same settings, and exits with 1 if it finds a problem.
#include "runtime/device/devices.h"
#include "runtime/doctor/findings.h"
#include "runtime/doctor/link_table.h"
#include "runtime/report.h"
#include "support/array.h"

#include <stdio.h>

enum { OLDEST_DRIVER = 13000 };

static bool examine_driver(const gs_settings *settings) {
  bool emulated = settings->device_kind == GS_EMULATED;
  gs_message error;
  puts("Driver");
  if (!gs_driver_load(emulated, &error))
    return gs_problem("%s", error.text);
  int version = 0;
  __typeof__(&cuDriverGetVersion) get_version = gs_driver_find("cuDriverGetVersion");
  if (get_version)
    get_version(&version);
  printf("  %s, for CUDA %d.%d\n", emulated ? "gridsplit's emulator" : "NVIDIA's", version / 1000,
         version % 1000 / 10);
  if (!gs_succeeds(gs_driver_init(), "starting the driver"))
    return false;
  if (version < OLDEST_DRIVER)
    gs_problem("the driver is too old for CUDA 13: install version 580 or later");
  if (!emulated && !gs_cudart_find("cudaGetErrorName"))
    puts("  libcudart.so.13 is not on the library path, so calls that gridsplit passes on to it "
         "fail.");
  return true;
}

static int attribute(CUdevice_attribute which, CUdevice gpu) {
  int value = 0;
  gs_succeeds(gs_driver.cuDeviceGetAttribute(&value, which, gpu), "asking about a device");
  return value;
}

static void examine_device(int device, const gs_settings *settings) {
  static const char *const modes[] = {[CU_COMPUTEMODE_DEFAULT] = "default",
                                      [CU_COMPUTEMODE_PROHIBITED] = "prohibited",
                                      [CU_COMPUTEMODE_EXCLUSIVE_PROCESS] = "exclusive process"};
  CUdevice gpu = gs_devices.at[device].gpu;
  int architecture = gs_devices.at[device].architecture;
  unsigned mode = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, gpu);
  bool maps = attribute(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, gpu);
  size_t bytes = 0;
  gs_driver.cuDeviceTotalMem(&bytes, gpu);
  printf("  %s: sm_%d, %d SMs%s, %zu MiB, compute mode %s, virtual memory %s\n",
         gs_report.devices[device].name, architecture,
         attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu),
         settings->device_kind == GS_SLICES ? " in the whole GPU" : "", bytes >> 20,
         mode < GS_COUNT(modes) && modes[mode] ? modes[mode] : "unknown", maps ? "yes" : "no");
  if (architecture < GS_OLDEST_ARCHITECTURE)
    gs_problem("CUDA 13 has no code for GPUs before sm_%d", GS_OLDEST_ARCHITECTURE);
  if (mode == CU_COMPUTEMODE_PROHIBITED)
    gs_problem("its compute mode allows no programs: see `nvidia-smi --compute-mode`");
  if (!maps)
    gs_problem("without virtual memory management, nothing is split on it");
}

static bool examine_devices(const gs_settings *settings) {
  gs_message error = {""};
  puts("Devices");
  CUresult result = gs_devices_find(settings, &error);
  for (int device = 0; device < gs_devices.count; device++)
    examine_device(device, settings);
  if (result != CUDA_SUCCESS)
    return error.text[0] ? gs_problem("%s", error.text) : gs_succeeds(result, "finding devices");
  int wanted = gs_devices.count;
  gs_devices_enter();
  if (!gs_succeeds(gs_devices_open_primary(true), "opening the first device"))
    return false;
  gs_devices_open_all();
  if (gs_devices.open_count < wanted)
    gs_problem("only %d of %d devices can be opened", gs_devices.open_count, wanted);
  return true;
}

static void examine_links(const gs_settings *settings) {
  puts("Peer links");
  if (gs_devices.open_count == 1)
    puts("  None: there is one device.");
  else if (settings->peer_off || gs_driver.skips_work)
    printf("  Not tested, because of %s.\n", settings->peer_off ? "GRIDSPLIT_PEER" : "execute=0");
  else
    gs_print_link_table();
}

int main(void) {
  // The runtime's warnings, on stderr, keep their place among these lines.
  setvbuf(stdout, NULL, _IOLBF, 0);
  gs_settings settings;
  gs_message error;
  if (!gs_settings_read(&settings, &error))
    gs_problem("%s", error.text);
  else if (examine_driver(&settings) && examine_devices(&settings))
    examine_links(&settings);
  return gs_problem_count > 0;
}
