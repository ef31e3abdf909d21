// Closes the ways round the runtime, as soon as it is loaded.
//
// Code can reach the driver in three ways: by linking to it, through a library such as cuBLAS, or
// by opening it at run time, as NVIDIA's runtime does. All three go through the code's table of
// imports, whichever compiler built it. So those entries are pointed at the runtime.
#include "runtime/api/outside/imports.h"
#include "runtime/api/outside/linkage.h"
#include "runtime/api/outside/routes.h"
#include "runtime/api/session.h"
#include "support/array.h"
#include "support/multi_gpu.h"
#include "support/text.h"

#include <dlfcn.h>
#include <string.h>

/// These do their work in streams, and none of it between calls. Calls into them take a hold.
static const char *const libraries[] = {"libcublas", "libcudnn",     "libcufft.",
                                        "libcurand", "libcusolver.", "libcusparse"};
/// These open other libraries only for purposes of their own.
static const char *const trusted[] = {"ld-linux",  "libc.so",      "libdl.so",   "libgomp.",
                                      "libomp.",   "libasan.",     "liblsan.",   "libtsan.",
                                      "libubsan.", "libclang_rt.", "libcuda.so", "libnvidia-ml.",
                                      "libnvrtc",  "libnvJitLink."};
static const char *const loader_calls[] = {"dlopen", "dlmopen", "dlsym", "dlvsym"};

__attribute__((visibility("hidden"))) gs_slot gs_spare_slots[GS_SPARE_SLOTS];

static struct {
  int used_slots;
  bool driver_is_loaded;
  bool driver_is_explained; ///< Something links to it, or a library opens it as it starts.
} scan;

static bool is_library(const char *name) {
  return gs_starts_with_any(name, libraries, GS_COUNT(libraries));
}

static void give_up(const char *cause) {
  GS_LOCKED(NOTHING, gs_mode_go_direct("%s, so the GPU could be used unseen", cause));
}

static void *stub_for(const char *name, void *target, __typeof__(gs_spare_slots->route) route) {
  int index = 0;
  while (index < scan.used_slots && gs_spare_slots[index].target != target)
    index++;
  if (index == GS_SPARE_SLOTS) {
    give_up("the program imports too many library functions");
    return NULL;
  }
  if (index == scan.used_slots)
    gs_spare_slots[scan.used_slots++] = (gs_slot){(void *)gs_trampoline, route, name, target};
  return (void *)gs_spare_stubs[index];
}

/// Unlike dlsym's default search, this is not fooled by the stub that a non-PIE program keeps for a
/// function whose address it takes.
static int find_in_library(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  gs_slot *wanted = data;
  if (!is_library(basename(object->dlpi_name)))
    return 0;
  void *library = dlopen(object->dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
  wanted->target = library ? dlsym(library, wanted->name) : NULL;
  return wanted->target != NULL;
}

static void *choose(const char *name) {
  if (gs_starts_with_any(name, loader_calls, GS_COUNT(loader_calls))) {
    void *system = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
    return stub_for(name, dlsym(system, name), gs_route_loader_call);
  }
  if (!gs_starts_with(name, "cu") && !gs_starts_with(name, "nccl"))
    return NULL;
  if (gs_is_multi_gpu_call(name))
    gridsplit_uses_several_gpus();
  // The runtime API's names stay: NVIDIA's runtime may hold kernels that were registered with it.
  void *ours = gs_starts_with(name, "cuda") ? NULL : gs_linkage_find(name);
  gs_slot wanted = {.name = name};
  return ours || !dl_iterate_phdr(find_in_library, &wanted)
             ? ours
             : stub_for(name, wanted.target, gs_route_library_call);
}

static int visit(struct dl_phdr_info *object, size_t size, void *unused) {
  (void)size, (void)unused;
  const char *name = basename(object->dlpi_name);
  scan.driver_is_loaded |= gs_starts_with(name, "libcuda.so");
  scan.driver_is_explained |= gs_object_needs(object, "libcuda.so") || is_library(name);
  if (!gs_linkage_is_own(object) && !gs_starts_with_any(name, trusted, GS_COUNT(trusted)) &&
      !is_library(name) && !gs_imports_replace(object, choose))
    give_up("a loaded object's imports cannot be changed");
  return 0;
}

static bool driver_is_initialised(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  __typeof__(&cuDeviceGetCount) count = driver ? dlsym(driver, "cuDeviceGetCount") : NULL;
  return !count || count(&(int){0}) != CUDA_ERROR_NOT_INITIALIZED;
}

// When it is linked into the program, this comes before the program's own constructors.
__attribute__((constructor(101))) static void watch_foreign_code(void) {
  gs_linkage_start();
  dl_iterate_phdr(visit, NULL);
  if (scan.driver_is_loaded && (!scan.driver_is_explained || driver_is_initialised()))
    give_up("the driver was opened before gridsplit was loaded");
}
