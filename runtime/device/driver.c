#include "runtime/device/driver.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define QUOTE(name) #name

gs_driver_table gs_driver;
static void *library;

static CUresult unsupported(void) {
  return CUDA_ERROR_NOT_SUPPORTED;
}

void *gs_driver_find(const char *name) {
  return library ? dlsym(library, name) : NULL;
}

static void *find_or_refuse(const char *name) {
  void *function = gs_driver_find(name);
  return function ? function : (void *)unsupported;
}

// The emulator lies beside the shared runtime. A program that has the runtime in it gives a run
// path.
static void *open_emulator(void) {
  Dl_info self;
  char folder[PATH_MAX], path[2 * PATH_MAX] = "";
  if (dladdr((void *)gs_driver_load, &self) && realpath(self.dli_fname, folder))
    snprintf(path, sizeof path, "%s/gridsplit/libgridsplit-emulator.so", dirname(folder));
  return dlopen(access(path, F_OK) == 0 ? path : "libgridsplit-emulator.so", RTLD_NOW | RTLD_LOCAL);
}

bool gs_driver_load(bool emulated, gs_message *error) {
  library = emulated ? open_emulator() : dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library && emulated)
    return gs_fail(error, "cannot load the emulator: %s", dlerror());
  if (!library)
    return gs_fail(error,
                   "there is no CUDA driver (%s). To run on the CPU, build with --emulator and set "
                   "GRIDSPLIT_DEVICES=emu:4",
                   dlerror());
#define GS_DRIVER_CALL(name) gs_driver.name = find_or_refuse(QUOTE(name));
#include "runtime/device/driver_calls.def"
  return true;
}

CUresult gs_driver_init(void) {
  GS_TRY(gs_driver.cuInit(0));
  __typeof__(&gridsplit_emulator_checks) checks = gs_driver_find("gridsplit_emulator_checks");
  __typeof__(&gridsplit_emulator_executes) executes = gs_driver_find("gridsplit_emulator_executes");
  gs_driver.skips_work = executes && !executes();
  if (checks && checks())
    gs_driver.expect = gs_driver_find("gridsplit_emulator_expect");
  return CUDA_SUCCESS;
}

const char *gs_error_name(CUresult error) {
#define GS_DRIVER_ERROR(name)                                                                      \
  case name:                                                                                       \
    return #name;
  switch (error) {
#include "driver_errors.def"
  }
  return NULL;
}

const char *gs_error_text(CUresult error) {
  const char *text = NULL;
  return library && gs_driver.cuGetErrorString(error, &text) == CUDA_SUCCESS ? text
                                                                             : gs_error_name(error);
}

static void *cudart;

static void load_cudart(void) {
  void *found = dlopen(GS_CUDART_NAME, RTLD_NOW | RTLD_LOCAL);
  cudart = found ? found : dlopen(GS_CUDART_FOLDER "/" GS_CUDART_NAME, RTLD_NOW | RTLD_LOCAL);
}

void *gs_cudart_find(const char *name) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_cudart);
  return cudart ? dlsym(cudart, name) : NULL;
}
